// Points spread evenly over a surface, in a tree of spheres. Held against another shape's distance, any level of the
// tree gives contacts, so the search can stop whenever its budget ends.
#pragma once

#include "math/four_vectors.h"
#include "shapes/cooking/active_features.h"

typedef struct {
    vec3 position, normal;
    float facing; // the least cosine between its normal and a direction in which it can touch
} probe;

typedef struct {
    uint32_t first, count;             // its probes
    uint32_t first_child, child_count; // the first is a multiple of four
    vec3 area;                         // the sum of its probes' normals, times the area that each stands for
    float work;                        // the tests to expect under it: see bvh/cost_model.h
} probe_node;

// The spheres of four nodes, and cones that hold every direction in which their probes can touch.
typedef struct {
    vec3x4 centers, axes;
    float4 radii, cone_cosines, cone_sines;
} probe_bounds;

// Places are measured from mesh_middle().
typedef struct {
    ARRAY(probe) probes;
    ARRAY(probe_node) nodes; // the root first
    ARRAY(probe_bounds) bounds;
} probe_tree;

// Keeps one probe in each cell of a lattice that the surface crosses, on a tip or a ridge if there is one.
probe_tree probe_tree_build(const active_features *features, float cell);
void probe_tree_free(probe_tree *tree);
