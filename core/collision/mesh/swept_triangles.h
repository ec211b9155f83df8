// The triangles of a mesh that a moving shape may sink into, for time-of-impact searches. The mesh is a.
#pragma once

#include "collision/chord.h"
#include "collision/convex/convex_pair.h"

typedef struct TriangleSweep TriangleSweep;

// The visitor may lower `level` and `limit`.
struct TriangleSweep {
    const ConcaveShape *mesh;
    Chord chord;
    float level; // a triangle whose separation stays above this is not wanted
    float limit; // nor is one that is first approached after this fraction of the chord; negative to stop
    void (*visit)(TriangleSweep *sweep, uint32_t triangle);
    void *context;
    CollideCounters *counters;
};

// Visits earlier branches of the mesh's tree first.
void sweep_triangles(TriangleSweep *sweep);

// A sphere that holds a triangle, in the mesh's centred frame. Returns its radius.
float triangle_bounding_sphere(const ConcaveShape *mesh, uint32_t triangle, Vec3 *center);

// The axis between either side of one of a's triangles and a convex b, in world axes and with no witness point. An
// overlap of up to `tolerance` may be measured along the triangle's normal, though another axis shows less.
SeparatingAxis triangle_separation(const ShapePair *pair, uint32_t triangle, float tolerance);
