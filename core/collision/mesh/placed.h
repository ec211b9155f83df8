// A concave shape as seen from a search's frame.
#pragma once

#include "collision/mesh/search.h"
#include "math/four_vectors.h"

// Vertices are measured from a pivot in doubles, so that a vast terrain keeps its digits near it.
typedef struct {
    float4 axes[3]; // with the scale
    float4 shift;   // the pivot in the frame
    dvec3 pivot;    // in the mesh's coordinates
    mat3 orientation;
    float scale;
    const mesh_model *model;
} placed_mesh;

// The point `pivot` of the centred frame is at `shift`.
static inline void place_mesh(placed_mesh *placed, const concave_shape *concave, quat rotation, dvec3 pivot, vec3 shift)
{
    placed->model = concave->model;
    placed->scale = (float)concave->scale;
    placed->orientation = mat3_from_rotation(rotation);
    placed->axes[0] = float4_of(placed->orientation.x) * placed->scale;
    placed->axes[1] = float4_of(placed->orientation.y) * placed->scale;
    placed->axes[2] = float4_of(placed->orientation.z) * placed->scale;
    placed->shift = float4_of(shift);
    placed->pivot = concave_to_mesh(concave, pivot);
}

static inline float4 placed_lanes(const placed_mesh *placed, dvec3 in_mesh)
{
    vec3 offset = narrow(dvec3_sub(in_mesh, placed->pivot));
    return placed->shift + placed->axes[0] * offset.x + placed->axes[1] * offset.y + placed->axes[2] * offset.z;
}

static inline float4 placed_corner(const placed_mesh *placed, uint32_t index, int corner)
{
    const carom_mesh *mesh = placed->model->mesh;
    return placed_lanes(placed, mesh->vertices[mesh->triangles[index].corners[corner]]);
}

static inline dvec3 point_in_mesh(const placed_mesh *placed, vec3 in_frame)
{
    vec3 offset = mat3_apply_transposed(placed->orientation, vec3_sub(in_frame, vec3_of(placed->shift)));
    return dvec3_add(placed->pivot, widen(vec3_scale(offset, 1 / placed->scale)));
}

static inline vec3 direction_in_mesh(const placed_mesh *placed, vec3 in_frame)
{
    return mat3_apply_transposed(placed->orientation, in_frame);
}

static inline void place_triangle(const placed_mesh *placed, uint32_t index, placed_triangle *face)
{
    for (int i = 0; i < 3; i++)
        face->corners[i] = vec3_of(placed_corner(placed, index, i));
    face->normal = mat3_apply(placed->orientation, placed->model->active_features.facets[index].normal);
    face->side = 1;
    face->index = index;
}

static inline void flip_triangle(placed_triangle *face)
{
    face->normal = vec3_negate(face->normal);
    face->side = -face->side;
}

static inline vec3 triangle_edge(const placed_triangle *face, int edge)
{
    return vec3_sub(face->corners[edge == 2 ? 0 : edge + 1], face->corners[edge]);
}

// In the triangle's plane, and as long as the edge.
static inline vec3 edge_outwards(const placed_triangle *face, int edge)
{
    return vec3_scale(vec3_cross(triangle_edge(face, edge), face->normal), face->side);
}

static inline vec3 corner_heights(const placed_triangle *face, vec3 direction)
{
    return (vec3){vec3_dot(face->corners[0], direction), vec3_dot(face->corners[1], direction),
                  vec3_dot(face->corners[2], direction)};
}

// Whether the surface stands out, along a direction, at the triangle's farthest corner or edge.
bool triangle_is_active(const placed_mesh *placed, const placed_triangle *face, vec3 direction);

// The way out of a solid for a point of the frame that is inside it.
surface_distance mesh_depenetration(const placed_mesh *placed, vec3 point);
