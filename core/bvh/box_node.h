// The slots of a box tree's nodes, for the files that edit, build and search it.
#pragma once

#include "bvh/box_tree.h"

static inline Aabb slot_box(const BoxNode *node, uint32_t slot)
{
    assert(slot < BOX_TREE_WIDTH);
    return (Aabb){{node->low[0][slot], node->low[1][slot], node->low[2][slot]},
                  {node->high[0][slot], node->high[1][slot], node->high[2][slot]}};
}

static inline void set_slot_box(BoxNode *node, uint32_t slot, Aabb box)
{
    assert(slot < BOX_TREE_WIDTH);
    node->low[0][slot] = box.low.x;
    node->low[1][slot] = box.low.y;
    node->low[2][slot] = box.low.z;
    node->high[0][slot] = box.high.x;
    node->high[1][slot] = box.high.y;
    node->high[2][slot] = box.high.z;
}

uint32_t box_node_create(BoxTree *tree, bool holds_leaves);
Aabb box_node_bounds(const BoxNode *node);

// Adds a leaf or a child node to a node that is not full.
void box_node_append(BoxTree *tree, uint32_t node, BoxLeaf child);

// Reorders leaves so that the first `middle` lie on one side of the rest, along the axis on which they spread most.
void box_leaves_split(BoxLeaf *leaves, uint32_t count, uint32_t middle);
