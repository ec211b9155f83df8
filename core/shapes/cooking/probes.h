// Points spread evenly over a surface, in a tree of spheres. Held against another shape's distance, any level of the
// tree gives contacts, so the search can stop whenever its budget ends.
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

// The spheres of four nodes, and cones that hold every direction in which their probes can touch.
typedef struct {
    Vec3x4 centers, axes;
    Float4 radii, cone_cosines, cone_sines;
} ProbeBounds;

// Places are measured from mesh_middle().
typedef struct {
    ARRAY(Probe) probes;
    ARRAY(ProbeNode) nodes; // the root first
    ARRAY(ProbeBounds) bounds;
} ProbeTree;

// Keeps one probe in each cell of a lattice that the surface crosses, on a tip or a ridge if there is one.
ProbeTree probe_tree_build(const ActiveFeatures *features, float cell);
void probe_tree_free(ProbeTree *tree);
