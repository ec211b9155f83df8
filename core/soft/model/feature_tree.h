// The points, edges and faces by which a soft body collides, in small clusters under a binary tree. Its topology never
// changes; only its bounds are fitted again.
#pragma once

#include "base/array.h"
#include "math/aabb.h"
#include "math/precise.h"

enum { CLUSTER_FACES = 8, CLUSTER_SEGMENTS = 4, CLUSTER_FEATURES = 3 * CLUSTER_FACES };

// A point, an edge or a face. Its last index is repeated to fill `points`.
typedef struct {
    uint32_t count, points[3];
} SoftFeature;

typedef struct {
    uint32_t first, count;
} IndexRun;

// The left child follows its parent. Each feature belongs to one leaf, so no two features meet twice.
typedef struct {
    uint32_t right;        // 0 for a leaf
    IndexRun points;       // all that lie below, with repeats among leaves
    uint32_t own_count;    // of the points that belong to this leaf, which come first
    IndexRun edges, faces; // a leaf's
    Aabb rest;             // of the points below it; for a cloth, of their columns and rows
} FeatureNode;

typedef struct {
    ARRAY(FeatureNode) nodes;
    IndexArray points;
    ARRAY(SoftFeature) edges, faces;
} FeatureTree;

// The primitives are all faces, or all edges; an edge may join a point to itself. Those with one key stay together.
void feature_tree_build(FeatureTree *tree, const SoftFeature *primitives, const Dvec3 *keys, uint32_t count);
void feature_tree_free(FeatureTree *tree);

static inline Dvec3 feature_center(const SoftFeature *feature, const Dvec3 *points)
{
    Dvec3 sum = {0};
    for (uint32_t i = 0; i < feature->count; i++)
        sum = dvec3_add(sum, points[feature->points[i]]);
    return dvec3_scale(sum, 1.0 / feature->count);
}
