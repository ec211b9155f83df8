// A dynamic tree of axis-aligned boxes, eight to a node. Its layout depends on its history, so callers must not
// depend on the order in which leaves are found.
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
} box_node;

typedef struct {
    aabb box;
    uint32_t leaf;
} box_leaf;

// A zeroed tree is empty. Leaves are small numbers of the caller's choice.
typedef struct {
    ARRAY(box_node) nodes;
    index_array free_nodes;
    index_array places; // of each leaf
    ARRAY(box_leaf) scratch;
    uint32_t root, leaf_count;
    uint32_t wear; // edits since the last rebuild
} box_tree;

void box_tree_insert(box_tree *tree, uint32_t leaf, aabb box);
void box_tree_remove(box_tree *tree, uint32_t leaf);
void box_tree_move(box_tree *tree, uint32_t leaf, aabb box);
void box_tree_clear(box_tree *tree);
void box_tree_free(box_tree *tree);

// Edits only ever loosen the tree; this makes it tight again.
void box_tree_rebuild(box_tree *tree);

// Appends the leaves whose boxes overlap `box`.
void box_tree_collect(const box_tree *tree, aabb box, index_array *leaves);

// Visits the same leaves, until the visitor returns false.
void box_tree_visit(const box_tree *tree, aabb box, bool (*visit)(void *context, uint32_t leaf), void *context);

// Visits the leaves that a ray meets within `limit`, which each visit returns anew and may shorten.
void box_tree_cast(const box_tree *tree, dvec3 origin, dvec3 direction, double limit,
                   double (*visit)(void *context, uint32_t leaf), void *context);
