// A dynamic AABB tree, with eight children to a node. Its layout depends on the history of its edits, so callers must
// not depend on the order in which leaves are found.
#pragma once

#include "base/array.h"
#include "math/aabb.h"
#include "math/precise.h"

enum { BOX_TREE_WIDTH = 8 };

typedef struct {
    float low[3][BOX_TREE_WIDTH], high[3][BOX_TREE_WIDTH]; // unused slots hold empty boxes
    uint32_t children[BOX_TREE_WIDTH];
    uint32_t count;
    uint32_t place; // in its parent, as node * BOX_TREE_WIDTH + slot; NONE at the root
    uint32_t holds_leaves;
    uint32_t unused[5];
} BoxNode;

typedef struct {
    Aabb box;
    uint32_t leaf;
} BoxLeaf;

// A zeroed tree is empty. A leaf is a small index of the caller's choice.
typedef struct {
    ARRAY(BoxNode) nodes;
    IndexArray free_nodes;
    IndexArray places; // of each leaf, as node * BOX_TREE_WIDTH + slot; NONE if it is not in the tree
    ARRAY(BoxLeaf) scratch;
    uint32_t root, leaf_count;
    uint32_t wear; // edits since the last rebuild
} BoxTree;

void box_tree_insert(BoxTree *tree, uint32_t leaf, Aabb box);
void box_tree_remove(BoxTree *tree, uint32_t leaf);
void box_tree_move(BoxTree *tree, uint32_t leaf, Aabb box);
void box_tree_clear(BoxTree *tree);
void box_tree_free(BoxTree *tree);

static inline bool box_tree_has(const BoxTree *tree, uint32_t leaf)
{
    return leaf < tree->places.count && tree->places.items[leaf] != NONE;
}

Aabb box_tree_box(const BoxTree *tree, uint32_t leaf);

// Edits only ever enlarge the inner boxes. This builds a tight tree again.
void box_tree_rebuild(BoxTree *tree);

// Appends the leaves whose boxes overlap `box`.
void box_tree_collect(const BoxTree *tree, Aabb box, IndexArray *leaves);

// Visits the same leaves, until the visitor returns false.
void box_tree_visit(const BoxTree *tree, Aabb box, bool (*visit)(void *context, uint32_t leaf), void *context);

// The same for the leaves within `reach` of the box. Unless it is stopped, it returns a lower bound on the distance of
// the others.
float box_tree_visit_near(const BoxTree *tree, Aabb box, float reach, bool (*visit)(void *context, uint32_t leaf),
                          void *context);

// Visits the leaves that a ray meets within `limit`. Each visit returns the limit to go on with.
void box_tree_cast(const BoxTree *tree, Dvec3 origin, Dvec3 direction, double limit,
                   double (*visit)(void *context, uint32_t leaf), void *context);

enum { MAX_SWEEP_CHORDS = 8 };

// A box that keeps its axes and moves along a polyline over a time from 0 to 1. Each chord takes an equal time.
typedef struct {
    Aabb box; // about the moving point
    Dvec3 points[MAX_SWEEP_CHORDS + 1];
    uint32_t chord_count;
} SweptBox;

// Is given a leaf and the time at which the boxes first overlap. Returns the latest time that is still of interest.
typedef double SweepVisitor(void *context, uint32_t leaf, double entry);

// Visits the leaves that the box meets by the time `limit`, earlier branches first. Returns the last limit.
double box_tree_sweep(const BoxTree *tree, const SweptBox *swept, double limit, SweepVisitor *visit, void *context);
