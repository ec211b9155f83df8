// The simultaneous traversal of two trees, for every kind of volume and every query.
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
    carom_tree_answer *counts; // the traversal adds its tests to these
    float work_left;           // the overlapping pairs still expected when the budget ran out
} Traversal;

// Visits the pairs of triangles that may be within `reach`, with the second tree at a pose in the first's frame. It
// goes depth first. Overlapping volumes go first, in order of the work that the cost model expects, since triangles
// most likely meet where that is greatest. The others follow, nearest first. If the budget runs out, it visits one last
// pair from where it would have gone next, and returns false.
bool traverse(Traversal *traversal, Pose placement, double reach, PairVisitor *visit, void *context);

// Checks what a caller of the public queries gave, and normalises the pose.
bool check_placement(const Traversal *traversal, Pose *placement, carom_error *error);
