// An unchanging tree of boxes over any items, eight to a node, for searches by region, by ray and by distance.
// A search allocates nothing, and finds items in an order that depends on the tree alone.
#pragma once

#include "bvh/lanes.h"

typedef struct {
    vec3_lanes low, high;
    uint32_t children[TREE_WIDTH]; // a node, or TREE_LEAF with an item
    uint32_t count;
} fixed_node;

typedef ARRAY(fixed_node) fixed_tree; // the root first; free it with array_free

// There must be at least one box.
fixed_tree fixed_tree_build(const aabb *boxes, uint32_t count);

// Given an item whose box is within the search's reach, returns the reach to go on with, or a negative one to stop.
typedef float box_visitor(void *context, uint32_t item, float reach);

// Visits the items whose boxes are within `reach` of the region, nearer ones first. Returns the boxes tested.
uint32_t fixed_tree_near(const fixed_tree *tree, aabb region, float reach, box_visitor *visit, void *context);

// The same for those that the region touches as it moves by up to `reach` times `direction`.
uint32_t fixed_tree_cast(const fixed_tree *tree, aabb region, vec3 direction, float reach, box_visitor *visit,
                         void *context);
