// An unchanging tree of boxes over any items, eight to a node, for searches by region, by ray and by distance.
// A search allocates nothing, and finds items in an order that depends on the tree alone.
#pragma once

#include "bvh/lanes.h"

typedef struct {
    Vec3Lanes low, high;
    uint32_t children[TREE_WIDTH]; // a node, or TREE_LEAF with an item
    uint32_t count;
} FixedNode;

typedef ARRAY(FixedNode) FixedTree; // the root first; free it with array_free

// There must be at least one box.
FixedTree fixed_tree_build(const Aabb *boxes, uint32_t count);

// Given an item whose box is within the search's reach, returns the reach to go on with, or a negative one to stop.
typedef float BoxVisitor(void *context, uint32_t item, float reach);

// Visits the items whose boxes are within `reach` of the region, nearer ones first. Returns the boxes tested.
uint32_t fixed_tree_near(const FixedTree *tree, Aabb region, float reach, BoxVisitor *visit, void *context);

// The same for those that the region touches as it moves by up to `reach` times `direction`.
uint32_t fixed_tree_cast(const FixedTree *tree, Aabb region, Vec3 direction, float reach, BoxVisitor *visit,
                         void *context);
