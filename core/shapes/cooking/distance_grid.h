// A signed distance field: a solid's distance and its gradient on a lattice. A sample takes constant time, whatever the
// number of triangles.
#pragma once

#include "bvh/mesh_index.h"
#include "math/four_vectors.h"

// The gradient's three components, then the distance.
typedef int16_t GridNode __attribute__((vector_size(8)));

// A zeroed grid is absent.
typedef struct {
    GridNode *nodes;
    uint32_t row, layer; // the strides of y and z
    Float4 last;         // the last node's coordinates in cells, slightly reduced so that its cell is in range
    Vec3 low;            // the first node
    float cell;
    float unit; // the length of one step of a stored distance
} DistanceGrid;

DistanceGrid distance_grid_build(const MeshIndex *index, float cell);
void distance_grid_free(DistanceGrid *grid);

typedef int16_t EightShorts __attribute__((vector_size(16)));

// Widens four shorts to floats: each is doubled to fill a lane, and then shifted down to extend its sign.
static inline Float4 low_four(EightShorts all)
{
    return __builtin_convertvector((Mask4)__builtin_shufflevector(all, all, 0, 0, 1, 1, 2, 2, 3, 3) >> 16, Float4);
}

static inline Float4 high_four(EightShorts all)
{
    return __builtin_convertvector((Mask4)__builtin_shufflevector(all, all, 4, 4, 5, 5, 6, 6, 7, 7) >> 16, Float4);
}

// Interpolates between a node and the next along x.
static inline Float4 grid_edge(const GridNode *start, Float4 along)
{
    EightShorts both;
    memcpy(&both, start, sizeof both);
    return low_four(both) + (high_four(both) - low_four(both)) * along;
}

static inline Float4 grid_face(const GridNode *start, uint32_t row, Float4 along)
{
    Float4 from = grid_edge(start, float4_splat(along[0])), to = grid_edge(start + row, float4_splat(along[0]));
    return from + (to - from) * along[1];
}

// Interpolates trilinearly at a place given in cells from the first node. Returns the gradient, not normalised, in
// lanes 0 to 2 and the distance in lane 3. Outside the lattice the distance is √(e² + d²), for the distance e to the
// lattice and the sample d there. That is a lower bound, since the lattice is convex and holds the surface.
static inline __attribute__((always_inline)) Float4 distance_grid_sample(const DistanceGrid *grid, Float4 place)
{
    Float4 within = float4_min(float4_max(place, (Float4){0}), grid->last);
    Mask4 cell = __builtin_convertvector(within, Mask4);
    Float4 along = within - __builtin_convertvector(cell, Float4);
    const GridNode *start =
        grid->nodes + ((uint32_t)cell[0] + (uint32_t)cell[1] * grid->row + (uint32_t)cell[2] * grid->layer);
    Float4 from = grid_face(start, grid->row, along), to = grid_face(start + grid->layer, grid->row, along);
    Float4 sample =
        (from + (to - from) * along[2]) * (Float4){1.0f / INT16_MAX, 1.0f / INT16_MAX, 1.0f / INT16_MAX, grid->unit};
    if (!mask4_bits(place != within))
        return sample;
    Float4 past = (place - within) * grid->cell, outside = past + sample * sample[3];
    outside[3] = sqrtf(vec3_length_squared(vec3_of(past)) + sample[3] * sample[3]);
    return outside;
}

// Directions of about unit length, and distances.
typedef struct {
    Vec3x4 gradient;
    Float4 distance;
} FourSamples;

// Takes four rough samples at once. Each extrapolates from its nearest node alone, along the gradient there.
static inline __attribute__((always_inline)) FourSamples distance_grid_sample_nearest(const DistanceGrid *grid,
                                                                                      Vec3x4 places)
{
    Mask4 x = __builtin_convertvector(float4_clamp(places.x + 0.5f, 0, grid->last[0] + 0.5f), Mask4);
    Mask4 y = __builtin_convertvector(float4_clamp(places.y + 0.5f, 0, grid->last[1] + 0.5f), Mask4);
    Mask4 z = __builtin_convertvector(float4_clamp(places.z + 0.5f, 0, grid->last[2] + 0.5f), Mask4);
    Vec3x4 nodes = {__builtin_convertvector(x, Float4), __builtin_convertvector(y, Float4),
                    __builtin_convertvector(z, Float4)};
    Mask4 at = __builtin_convertvector(nodes.x + nodes.y * (float)grid->row + nodes.z * (float)grid->layer, Mask4);
    EightShorts first = __builtin_shufflevector(grid->nodes[at[0]], grid->nodes[at[1]], 0, 4, 1, 5, 2, 6, 3, 7);
    EightShorts second = __builtin_shufflevector(grid->nodes[at[2]], grid->nodes[at[3]], 0, 4, 1, 5, 2, 6, 3, 7);
    EightShorts xy = (EightShorts)__builtin_shufflevector((Mask4)first, (Mask4)second, 0, 4, 1, 5);
    EightShorts zd = (EightShorts)__builtin_shufflevector((Mask4)first, (Mask4)second, 2, 6, 3, 7);
    Vec3x4 gradient = vec3x4_scale((Vec3x4){low_four(xy), high_four(xy), low_four(zd)}, float4_splat(1.0f / INT16_MAX));
    Float4 distance = high_four(zd) * grid->unit;
    Vec3x4 offsets = vec3x4_scale(vec3x4_sub(places, nodes), float4_splat(grid->cell));
    Float4 beyond = vec3x4_dot(offsets, offsets);
    Mask4 past = beyond > grid->cell * grid->cell;
    Vec3x4 away = vec3x4_add_scaled(offsets, gradient, distance);
    gradient = vec3x4_select(past, vec3x4_scale(away, 1 / float4_root(vec3x4_dot(away, away) + FLT_MIN)), gradient);
    return (FourSamples){gradient, float4_select(past, float4_root(beyond + distance * distance),
                                                 distance + vec3x4_dot(gradient, offsets))};
}

// Takes a point, relative to the index's origin, to cells from the first node.
static inline Float4 grid_place(const DistanceGrid *grid, Vec3 point)
{
    return float4_of(vec3_sub(point, grid->low)) / grid->cell;
}

static inline float grid_distance(const DistanceGrid *grid, Vec3 point)
{
    return distance_grid_sample(grid, grid_place(grid, point))[3];
}
