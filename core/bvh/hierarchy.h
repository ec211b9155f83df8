// The topology of a tree: which items lie under which node. Each kind of bounding volume is then fitted to it.
#pragma once

#include "base/array.h"
#include "math/aabb.h"

enum { TREE_WIDTH = 8, TREE_DEPTH = 26 }; // the most children of a node, and the most levels

typedef struct {
    Aabb box;
    uint32_t index;
} HierarchyItem;

// A node, and the run of items under it.
typedef struct {
    uint32_t first, count; // its items
    uint32_t first_child;  // children are consecutive, and come after their parent
    uint16_t child_count, depth;
    Aabb box; // this and the rest are set by hierarchy_measure; see cost_model.h
    Vec3 alpha;
    float work;
} Cluster;

typedef struct {
    ARRAY(HierarchyItem) items;
    ARRAY(Cluster) clusters; // the root first
} Hierarchy;

// Makes the root, over all the items. There must be at least one.
void hierarchy_begin(Hierarchy *hierarchy);

// Gives a cluster a child over the next `count` of its items. One parent's children must be added together.
void hierarchy_add_child(Hierarchy *hierarchy, uint32_t parent, uint32_t count);

// Divides every childless cluster, down to single items, by the surface area heuristic. It reorders their items.
void hierarchy_divide(Hierarchy *hierarchy);

// Sets each cluster's box, and its figures for the cost model.
void hierarchy_measure(Hierarchy *hierarchy);
void hierarchy_free(Hierarchy *hierarchy);
