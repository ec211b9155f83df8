// A solid's signed distance and its gradient on a lattice: one look-up, whatever the number of triangles.
#pragma once

#include "math/four.h"
#include "tree/mesh_index.h"

// The gradient's three components, then the distance.
typedef int16_t grid_node __attribute__((vector_size(8)));

// Places are measured from the index's origin. A zeroed grid is absent.
typedef struct {
    grid_node *nodes;
    uint32_t row, layer; // the strides of y and z
    vec3 low, last;      // where the first node is, and how many cells on the last one is, less a hair
    float cell, inverse_cell;
    float unit; // of the stored distances
} distance_grid;

typedef struct {
    float distance;
    vec3 gradient; // not of unit length
} grid_sample;

distance_grid distance_grid_build(const mesh_index *index, float cell);
void distance_grid_free(distance_grid *grid);

static inline float4 grid_edge(const grid_node *start, float along)
{
    typedef int32_t widened __attribute__((vector_size(16)));
    float4 from = __builtin_convertvector(__builtin_convertvector(start[0], widened), float4);
    float4 to = __builtin_convertvector(__builtin_convertvector(start[1], widened), float4);
    return from + (to - from) * along;
}

static inline float4 grid_face(const grid_node *start, uint32_t row, vec3 along)
{
    float4 from = grid_edge(start, along.x), to = grid_edge(start + row, along.x);
    return from + (to - from) * along.y;
}

// Past the lattice the distance is a lower bound: the lattice is convex, and holds the surface.
static inline grid_sample distance_grid_sample(const distance_grid *grid, vec3 point)
{
    vec3 place = vec3_scale(vec3_sub(point, grid->low), grid->inverse_cell);
    vec3 within = vec3_min(vec3_max(place, (vec3){0}), grid->last);
    int32_t i = (int32_t)within.x, j = (int32_t)within.y, k = (int32_t)within.z;
    vec3 along = vec3_sub(within, (vec3){(float)i, (float)j, (float)k});
    const grid_node *start = grid->nodes + (uint32_t)i + (uint32_t)j * grid->row + (uint32_t)k * grid->layer;
    float4 from = grid_face(start, grid->row, along), to = grid_face(start + grid->layer, grid->row, along);
    float4 mixed = from + (to - from) * along.z;
    grid_sample sample = {mixed[3] * grid->unit, {mixed[0], mixed[1], mixed[2]}};
    vec3 past = vec3_scale(vec3_sub(place, within), grid->cell);
    if (vec3_length_squared(past) > 0) {
        sample.gradient = vec3_add_scaled(past, sample.gradient, sample.distance / INT16_MAX);
        sample.distance = sqrtf(vec3_length_squared(past) + sample.distance * sample.distance);
    }
    return sample;
}
