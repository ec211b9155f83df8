// Time-critical contact (Hubbard 1996): a tree of spheres is held against the other shape's distance, level by level,
// for as long as the budget lasts.
#pragma once

#include "collision/mesh/search.h"

// One shape's probes, against the other shape.
typedef struct {
    float4 to_other[4]; // three axes and a shift: to the cells of the other's grid, or without the shift to its frame
    float4 to_own[3];   // for directions, back again
    dvec3 shift;        // to the other's centred frame
    const mesh_model *model;
    const carom_shape *other;
    const distance_grid *grid; // the other's; NULL to ask the shape itself
    mat3 orientation;          // to the world
    vec3 origin;               // of the probes, about b's centre
    float scale, other_scale;
    float roughness; // what a glance at the grid may be out by
    vec3 center;     // of mass, among the probes
    bool other_is_shell;
    float sense; // of a normal that leaves the other
} probing;

void probing_begin(probing *side, const shape_pair *pair, bool of_b, bool by_grid);

// The normal and then the distance, as from a grid. Past `limit`, the distance is a lower bound.
float4 probing_ask(const probing *side, float4 offset, float limit);

// The normal is in the probes' axes, and not of unit length. Past `limit`, the distance is a lower bound.
static inline __attribute__((always_inline)) surface_distance probing_measure(const probing *side, vec3 point,
                                                                              float limit)
{
    float4 place =
        side->to_other[3] + side->to_other[0] * point.x + side->to_other[1] * point.y + side->to_other[2] * point.z;
    float4 sample = side->grid ? distance_grid_sample(side->grid, place) : probing_ask(side, place, limit);
    float4 normal = side->to_own[0] * sample[0] + side->to_own[1] * sample[1] + side->to_own[2] * sample[2];
    return (surface_distance){side->grid ? sample[3] * side->other_scale : sample[3], vec3_of(normal)};
}

// Leaves in scratch->reached the spheres within `reach` of the other shape that were not opened: leaves, those wholly
// inside, those too far off for detail to matter, and those that the budget stopped at. Returns a lower bound on the
// distance of the rest.
float probing_descend(const probing *side, contact_search *search, float reach);
