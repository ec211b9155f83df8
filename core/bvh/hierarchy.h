// Which items lie under which node: the shape of a tree, from which each kind of bounding volume is then fitted.
#pragma once

#include "base/array.h"
#include "math/aabb.h"

enum { TREE_WIDTH = 8, TREE_DEPTH = 26 }; // the most children of a node, and the most levels

typedef struct {
    aabb box;
    uint32_t index;
} hierarchy_item;

typedef struct {
    uint32_t first, count; // its items
    uint32_t first_child;  // children are consecutive, and come after their parent
    uint16_t child_count, depth;
    aabb box; // this and the rest are set by hierarchy_measure; see cost_model.h
    vec3 alpha;
    float work;
} cluster;

typedef struct {
    ARRAY(hierarchy_item) items;
    ARRAY(cluster) clusters; // the root first
} hierarchy;

// Makes the root, over all the items. There must be at least one.
void hierarchy_begin(hierarchy *tree);

// Gives a cluster a child over the next `count` of its items. One parent's children must be added together.
void hierarchy_add_child(hierarchy *tree, uint32_t parent, uint32_t count);

// Divides every childless cluster, down to single items, by the surface area heuristic. It reorders their items.
void hierarchy_divide(hierarchy *tree);

void hierarchy_measure(hierarchy *tree);
void hierarchy_free(hierarchy *tree);
