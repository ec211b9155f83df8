// Time-critical contact (Hubbard 1996): a tree of spheres is held against the other shape's distance, level by level,
// for as long as the budget lasts.
#pragma once

#include "collision/mesh/search.h"

// One shape's probes, against the other shape.
typedef struct {
    Float4 to_other[4]; // three axes and a shift: to the cells of the other's grid, or without the shift to its frame
    Float4 to_own[3];   // for directions, back again
    Dvec3 shift;        // to the other's centred frame
    const MeshModel *model;
    const carom_shape *other;
    const DistanceGrid *grid; // the other's; NULL to ask the shape itself
    Mat3 orientation;         // to the world
    Vec3 origin;              // of the probes, about b's centre
    float scale, other_scale;
    float roughness; // what a glance at the grid may be out by
    Vec3 center;     // of mass, among the probes
    bool other_is_shell;
    float sense; // of a normal that leaves the other
} Probing;

void probing_begin(Probing *side, const ShapePair *pair, bool of_b, bool by_grid);

// The normal and then the distance, as from a grid. Past `limit`, the distance is a lower bound.
Float4 probing_ask(const Probing *side, Float4 offset, float limit);

// The normal is in the probes' axes, and not of unit length. Past `limit`, the distance is a lower bound.
static inline __attribute__((always_inline)) SurfaceDistance probing_measure(const Probing *side, Vec3 point,
                                                                             float limit)
{
    Float4 place =
        side->to_other[3] + side->to_other[0] * point.x + side->to_other[1] * point.y + side->to_other[2] * point.z;
    Float4 sample = side->grid ? distance_grid_sample(side->grid, place) : probing_ask(side, place, limit);
    Float4 normal = side->to_own[0] * sample[0] + side->to_own[1] * sample[1] + side->to_own[2] * sample[2];
    return (SurfaceDistance){side->grid ? sample[3] * side->other_scale : sample[3], vec3_of(normal)};
}

// Leaves in scratch->reached the spheres within `reach` of the other shape that were not opened: leaves, those wholly
// inside, those too far off for detail to matter, and those that the budget stopped at. Returns a lower bound on the
// distance of the rest.
float probing_descend(const Probing *side, ContactSearch *search, float reach);
