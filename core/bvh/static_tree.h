// A static AABB tree over any items, with eight children to a node, for searches by distance and by a moving box. A
// search allocates nothing, and its order depends on the tree alone.
#pragma once

#include "bvh/lanes.h"

typedef struct {
    Vec3Lanes low, high;
    uint32_t children[TREE_WIDTH]; // a node, or TREE_LEAF with an item
    uint32_t count;
} StaticNode;

typedef ARRAY(StaticNode) StaticTree; // the root first; free it with array_free

// There must be at least one box.
StaticTree static_tree_build(const Aabb *boxes, uint32_t count);

// Is given an item whose box is within the search's reach. Returns the reach to go on with, or a negative one to stop.
typedef float BoxVisitor(void *context, uint32_t item, float reach);

// Visits the items whose boxes are within `reach` of the region, nearer ones first. Returns the boxes tested.
uint32_t static_tree_near(const StaticTree *tree, Aabb region, float reach, BoxVisitor *visit, void *context);

// The same for those that the region touches as it moves by up to `reach` times `direction`.
uint32_t static_tree_cast(const StaticTree *tree, Aabb region, Vec3 direction, float reach, BoxVisitor *visit,
                          void *context);
