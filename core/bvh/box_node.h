// The slots of a box tree's nodes, for the files that edit, build and search it.
#pragma once

#include "bvh/box_tree.h"

static inline aabb slot_box(const box_node *node, uint32_t slot)
{
    return (aabb){{node->low[0][slot], node->low[1][slot], node->low[2][slot]},
                  {node->high[0][slot], node->high[1][slot], node->high[2][slot]}};
}

static inline void set_slot_box(box_node *node, uint32_t slot, aabb box)
{
    node->low[0][slot] = box.low.x;
    node->low[1][slot] = box.low.y;
    node->low[2][slot] = box.low.z;
    node->high[0][slot] = box.high.x;
    node->high[1][slot] = box.high.y;
    node->high[2][slot] = box.high.z;
}

uint32_t box_node_create(box_tree *tree, bool holds_leaves);
aabb box_node_bounds(const box_node *node);

// Gives a node that has room one more leaf or child node.
void box_node_append(box_tree *tree, uint32_t node, box_leaf child);

// Reorders leaves so that the first `middle` lie on one side of the rest, along the axis on which they spread most.
void box_leaves_split(box_leaf *leaves, uint32_t count, uint32_t middle);
