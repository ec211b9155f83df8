// Probes: points spread evenly over a mesh's surface, in a tree of spheres. Any level of the tree gives contacts
// against another shape's distance, so a search can stop when its budget ends.
#pragma once

#include "math/four_vectors.h"
#include "shapes/cooking/active_features.h"

typedef struct {
    Vec3 position, normal;
    float facing; // the least cosine between its normal and a direction in which it can touch
} Probe;

typedef struct {
    uint32_t first, count;             // its probes
    uint32_t first_child, child_count; // the first is a multiple of four
    Vec3 area;                         // the sum of its probes' normals, times the area that each stands for
    float work;                        // the tests to expect under it: see bvh/cost_model.h
} ProbeNode;

// The bounding spheres of four nodes, and their normal cones, which hold every direction in which their probes can
// touch.
typedef struct {
    Vec3x4 centers, axes;
    Float4 radii, cone_cosines, cone_sines;
} ProbeBounds;

// Positions are relative to mesh_middle().
typedef struct {
    ARRAY(Probe) probes;
    ARRAY(ProbeNode) nodes; // the root first
    ARRAY(ProbeBounds) bounds;
} ProbeTree;

// Keeps one probe in each cell of a lattice that the surface crosses. It prefers a sharp vertex, then a sharp edge,
// then any vertex.
ProbeTree probe_tree_build(const ActiveFeatures *features, float cell);
void probe_tree_free(ProbeTree *tree);
