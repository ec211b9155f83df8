// A concave shape as seen from a search's frame.
#pragma once

#include "collision/mesh/search.h"
#include "math/four_vectors.h"

// Vertices are measured from a pivot in doubles, so that a vast terrain keeps its digits near it.
typedef struct {
    Float4 axes[3]; // with the scale
    Float4 shift;   // the pivot in the frame
    Dvec3 pivot;    // in the mesh's coordinates
    Mat3 orientation;
    float scale;
    const MeshModel *model;
} PlacedMesh;

// The point `pivot` of the centred frame is at `shift`.
static inline void place_mesh(PlacedMesh *placed, const ConcaveShape *concave, Quat rotation, Dvec3 pivot, Vec3 shift)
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

static inline Float4 placed_lanes(const PlacedMesh *placed, Dvec3 in_mesh)
{
    Vec3 offset = narrow(dvec3_sub(in_mesh, placed->pivot));
    return placed->shift + placed->axes[0] * offset.x + placed->axes[1] * offset.y + placed->axes[2] * offset.z;
}

static inline Float4 placed_corner(const PlacedMesh *placed, uint32_t index, int corner)
{
    const carom_mesh *mesh = placed->model->mesh;
    return placed_lanes(placed, mesh->vertices[mesh->triangles[index].corners[corner]]);
}

static inline Dvec3 point_in_mesh(const PlacedMesh *placed, Vec3 in_frame)
{
    Vec3 offset = mat3_apply_transposed(placed->orientation, vec3_sub(in_frame, vec3_of(placed->shift)));
    return dvec3_add(placed->pivot, widen(vec3_scale(offset, 1 / placed->scale)));
}

static inline Vec3 direction_in_mesh(const PlacedMesh *placed, Vec3 in_frame)
{
    return mat3_apply_transposed(placed->orientation, in_frame);
}

static inline void place_triangle(const PlacedMesh *placed, uint32_t index, PlacedTriangle *face)
{
    for (int i = 0; i < 3; i++)
        face->corners[i] = vec3_of(placed_corner(placed, index, i));
    face->normal = mat3_apply(placed->orientation, placed->model->active_features.facets[index].normal);
    face->side = 1;
    face->index = index;
}

static inline void flip_triangle(PlacedTriangle *face)
{
    face->normal = vec3_negate(face->normal);
    face->side = -face->side;
}

static inline Vec3 triangle_edge(const PlacedTriangle *face, int edge)
{
    return vec3_sub(face->corners[edge == 2 ? 0 : edge + 1], face->corners[edge]);
}

// In the triangle's plane, and as long as the edge.
static inline Vec3 edge_outwards(const PlacedTriangle *face, int edge)
{
    return vec3_scale(vec3_cross(triangle_edge(face, edge), face->normal), face->side);
}

static inline Vec3 corner_heights(const PlacedTriangle *face, Vec3 direction)
{
    return (Vec3){vec3_dot(face->corners[0], direction), vec3_dot(face->corners[1], direction),
                  vec3_dot(face->corners[2], direction)};
}

// Whether the surface stands out, along a direction, at the triangle's farthest corner or edge.
bool triangle_is_active(const PlacedMesh *placed, const PlacedTriangle *face, Vec3 direction);

// The way out of a solid for a point of the frame that is inside it.
SurfaceDistance mesh_depenetration(const PlacedMesh *placed, Vec3 point);
