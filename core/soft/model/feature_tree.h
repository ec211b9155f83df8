// The points, edges and faces by which a soft body collides, in small clusters under a binary tree that never changes.
#pragma once

#include "base/array.h"
#include "math/aabb.h"
#include "math/precise.h"

enum { CLUSTER_FACES = 8, CLUSTER_SEGMENTS = 4, CLUSTER_FEATURES = 3 * CLUSTER_FACES };

// A point, an edge or a face.
typedef struct {
    uint32_t count, points[3];
} soft_feature;

typedef struct {
    uint32_t first, count;
} index_run;

// The left child follows its parent. Each feature belongs to one leaf, so no two features meet twice.
typedef struct {
    uint32_t right;         // 0 for a leaf
    index_run points;       // all that lie below, with repeats among leaves
    uint32_t own_count;     // a leaf's own points come first
    index_run edges, faces; // a leaf's
    aabb rest;              // of the points below it; for a sheet, of their columns and rows
} feature_node;

typedef struct {
    ARRAY(feature_node) nodes;
    index_array points;
    ARRAY(soft_feature) edges, faces;
} feature_tree;

// The primitives are all faces, or all edges; an edge may join a point to itself. Those with one key stay together.
void feature_tree_build(feature_tree *tree, const soft_feature *primitives, const dvec3 *keys, uint32_t count);
void feature_tree_free(feature_tree *tree);

static inline dvec3 feature_center(const soft_feature *part, const dvec3 *points)
{
    dvec3 sum = {0};
    for (uint32_t i = 0; i < part->count; i++)
        sum = dvec3_add(sum, points[part->points[i]]);
    return dvec3_scale(sum, 1.0 / part->count);
}
