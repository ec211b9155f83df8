// A solid's signed distance and its gradient on a lattice: one look-up, whatever the number of triangles.
#pragma once

#include "bvh/mesh_index.h"
#include "math/four_vectors.h"

// The gradient's three components, then the distance.
typedef int16_t grid_node __attribute__((vector_size(8)));

// A zeroed grid is absent.
typedef struct {
    grid_node *nodes;
    uint32_t row, layer; // the strides of y and z
    float4 last;         // how many cells on the last node is, less a hair
    vec3 low;            // the first node
    float cell;
    float unit; // of the stored distances
} distance_grid;

distance_grid distance_grid_build(const mesh_index *index, float cell);
void distance_grid_free(distance_grid *grid);

typedef int16_t eight_shorts __attribute__((vector_size(16)));

// Each number is doubled up to fill a lane, and shifted down to keep its sign.
static inline float4 low_four(eight_shorts all)
{
    return __builtin_convertvector((mask4)__builtin_shufflevector(all, all, 0, 0, 1, 1, 2, 2, 3, 3) >> 16, float4);
}

static inline float4 high_four(eight_shorts all)
{
    return __builtin_convertvector((mask4)__builtin_shufflevector(all, all, 4, 4, 5, 5, 6, 6, 7, 7) >> 16, float4);
}

// Between a node and the next along x.
static inline float4 grid_edge(const grid_node *start, float4 along)
{
    eight_shorts both;
    memcpy(&both, start, sizeof both);
    return low_four(both) + (high_four(both) - low_four(both)) * along;
}

static inline float4 grid_face(const grid_node *start, uint32_t row, float4 along)
{
    float4 from = grid_edge(start, float4_splat(along[0])), to = grid_edge(start + row, float4_splat(along[0]));
    return from + (to - from) * along[1];
}

// The gradient, at no set length, and then the distance, at a place given in cells from the first node. Past the
// lattice the distance is a lower bound: the lattice is convex, and holds the surface.
static inline __attribute__((always_inline)) float4 distance_grid_sample(const distance_grid *grid, float4 place)
{
    float4 within = float4_min(float4_max(place, (float4){0}), grid->last);
    mask4 cell = __builtin_convertvector(within, mask4);
    float4 along = within - __builtin_convertvector(cell, float4);
    const grid_node *start =
        grid->nodes + ((uint32_t)cell[0] + (uint32_t)cell[1] * grid->row + (uint32_t)cell[2] * grid->layer);
    float4 from = grid_face(start, grid->row, along), to = grid_face(start + grid->layer, grid->row, along);
    float4 sample =
        (from + (to - from) * along[2]) * (float4){1.0f / INT16_MAX, 1.0f / INT16_MAX, 1.0f / INT16_MAX, grid->unit};
    if (!mask4_bits(place != within))
        return sample;
    float4 past = (place - within) * grid->cell, outside = past + sample * sample[3];
    outside[3] = sqrtf(vec3_length_squared(vec3_of(past)) + sample[3] * sample[3]);
    return outside;
}

// Directions of about unit length, and distances.
typedef struct {
    vec3x4 gradient;
    float4 distance;
} four_samples;

// Four rough samples for the price of one: each from its nearest node alone, by the gradient there.
static inline __attribute__((always_inline)) four_samples distance_grid_glance(const distance_grid *grid, vec3x4 places)
{
    mask4 x = __builtin_convertvector(float4_clamp(places.x + 0.5f, 0, grid->last[0] + 0.5f), mask4);
    mask4 y = __builtin_convertvector(float4_clamp(places.y + 0.5f, 0, grid->last[1] + 0.5f), mask4);
    mask4 z = __builtin_convertvector(float4_clamp(places.z + 0.5f, 0, grid->last[2] + 0.5f), mask4);
    vec3x4 nodes = {__builtin_convertvector(x, float4), __builtin_convertvector(y, float4),
                    __builtin_convertvector(z, float4)};
    mask4 at = __builtin_convertvector(nodes.x + nodes.y * (float)grid->row + nodes.z * (float)grid->layer, mask4);
    eight_shorts first = __builtin_shufflevector(grid->nodes[at[0]], grid->nodes[at[1]], 0, 4, 1, 5, 2, 6, 3, 7);
    eight_shorts second = __builtin_shufflevector(grid->nodes[at[2]], grid->nodes[at[3]], 0, 4, 1, 5, 2, 6, 3, 7);
    eight_shorts xy = (eight_shorts)__builtin_shufflevector((mask4)first, (mask4)second, 0, 4, 1, 5);
    eight_shorts zd = (eight_shorts)__builtin_shufflevector((mask4)first, (mask4)second, 2, 6, 3, 7);
    vec3x4 gradient = vec3x4_scale((vec3x4){low_four(xy), high_four(xy), low_four(zd)}, float4_splat(1.0f / INT16_MAX));
    float4 distance = high_four(zd) * grid->unit;
    vec3x4 offsets = vec3x4_scale(vec3x4_sub(places, nodes), float4_splat(grid->cell));
    float4 beyond = vec3x4_dot(offsets, offsets);
    mask4 past = beyond > grid->cell * grid->cell;
    vec3x4 away = vec3x4_add_scaled(offsets, gradient, distance);
    gradient = vec3x4_select(past, vec3x4_scale(away, 1 / float4_root(vec3x4_dot(away, away) + FLT_MIN)), gradient);
    return (four_samples){gradient, float4_select(past, float4_root(beyond + distance * distance),
                                                  distance + vec3x4_dot(gradient, offsets))};
}

// From the index's origin.
static inline float4 grid_place(const distance_grid *grid, vec3 point)
{
    return float4_of(vec3_sub(point, grid->low)) / grid->cell;
}

static inline float grid_distance(const distance_grid *grid, vec3 point)
{
    return distance_grid_sample(grid, grid_place(grid, point))[3];
}
