// The one traversal of two trees, whatever their kind and whatever is asked.
#pragma once

#include "query/mesh_tree/tree.h"

typedef struct {
    uint32_t index[2];
    Triangle faces[2]; // both in the first tree's frame
} TrianglePair;

// Given triangles whose volumes are within reach, returns the reach to go on with, or a negative one to stop.
typedef double PairVisitor(void *context, const TrianglePair *pair, double reach);

typedef struct {
    const carom_tree *trees[2];
    uint64_t budget;           // of volume tests, over all traversals; 0 for no limit
    carom_tree_answer *counts; // gains the tests that are made
    float work_left;           // the overlapping pairs still expected when the budget ran out
} Traversal;

// Visits the pairs of triangles that may be within `reach`, with the second tree at a pose in the first's frame. It
// goes depth first: of overlapping volumes, first where the cost model expects most work, since that is where
// triangles most likely meet; then of the others, the nearest. If the budget runs out, it visits one last pair from
// where it would have gone next, and returns false.
bool traverse(Traversal *walk, Pose placement, double reach, PairVisitor *visit, void *context);

// Checks what a caller of the public queries gave, and normalises the pose.
bool check_placement(const Traversal *walk, Pose *placement, carom_error *error);
