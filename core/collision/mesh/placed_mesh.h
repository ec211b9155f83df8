// A mesh's vertices and triangles, transformed to a search's frame.
#pragma once

#include "collision/mesh/search.h"
#include "math/four_vectors.h"

// A vertex v maps to shift + axes·(v - pivot). The subtraction is in doubles, so a vast terrain stays precise near the
// pivot.
typedef struct {
    Float4 axes[3]; // with the scale
    Float4 shift;   // the pivot in the frame
    Dvec3 pivot;    // in the mesh's coordinates
    Mat3 orientation;
    float scale;
    const MeshModel *model;
} PlacedMesh;

// Places the mesh so that the point `pivot` of its centred frame is at `shift`.
static inline void place_mesh(PlacedMesh *placed_mesh, const ConcaveShape *concave, Quat rotation, Dvec3 pivot,
                              Vec3 shift)
{
    assert(concave->scale > 0);
    placed_mesh->model = concave->model;
    placed_mesh->scale = (float)concave->scale;
    placed_mesh->orientation = mat3_from_rotation(rotation);
    placed_mesh->axes[0] = float4_of(placed_mesh->orientation.x) * placed_mesh->scale;
    placed_mesh->axes[1] = float4_of(placed_mesh->orientation.y) * placed_mesh->scale;
    placed_mesh->axes[2] = float4_of(placed_mesh->orientation.z) * placed_mesh->scale;
    placed_mesh->shift = float4_of(shift);
    placed_mesh->pivot = concave_to_mesh(concave, pivot);
}

// Takes a point from the mesh's coordinates to the frame. The fourth lane is unused.
static inline Float4 placed_lanes(const PlacedMesh *placed_mesh, Dvec3 in_mesh)
{
    Vec3 offset = narrow(dvec3_sub(in_mesh, placed_mesh->pivot));
    return placed_mesh->shift + placed_mesh->axes[0] * offset.x + placed_mesh->axes[1] * offset.y +
           placed_mesh->axes[2] * offset.z;
}

static inline Float4 placed_corner(const PlacedMesh *placed_mesh, uint32_t index, int corner)
{
    assert(index < placed_mesh->model->mesh->triangle_count && corner >= 0 && corner < 3);
    const carom_mesh *mesh = placed_mesh->model->mesh;
    return placed_lanes(placed_mesh, mesh->vertices[mesh->triangles[index].corners[corner]]);
}

static inline Dvec3 point_in_mesh(const PlacedMesh *placed_mesh, Vec3 in_frame)
{
    Vec3 offset = mat3_apply_transposed(placed_mesh->orientation, vec3_sub(in_frame, vec3_of(placed_mesh->shift)));
    return dvec3_add(placed_mesh->pivot, widen(vec3_scale(offset, 1 / placed_mesh->scale)));
}

static inline Vec3 direction_in_mesh(const PlacedMesh *placed_mesh, Vec3 in_frame)
{
    return mat3_apply_transposed(placed_mesh->orientation, in_frame);
}

static inline void place_triangle(const PlacedMesh *placed_mesh, uint32_t index, PlacedTriangle *face)
{
    for (int i = 0; i < 3; i++)
        face->corners[i] = vec3_of(placed_corner(placed_mesh, index, i));
    face->normal = mat3_apply(placed_mesh->orientation, placed_mesh->model->active_features.facets[index].normal);
    face->side = 1;
    face->index = index;
}

static inline void flip_triangle(PlacedTriangle *face)
{
    face->normal = vec3_negate(face->normal);
    face->side = -face->side;
}

// Edge i runs from corner i to the next.
static inline Vec3 triangle_edge(const PlacedTriangle *face, int edge)
{
    assert(edge >= 0 && edge < 3);
    return vec3_sub(face->corners[edge == 2 ? 0 : edge + 1], face->corners[edge]);
}

// The edge's outward normal in the triangle's plane. It is as long as the edge.
static inline Vec3 edge_outwards(const PlacedTriangle *face, int edge)
{
    return vec3_scale(vec3_cross(triangle_edge(face, edge), face->normal), face->side);
}

// The dot product of each corner with a direction.
static inline Vec3 corner_heights(const PlacedTriangle *face, Vec3 direction)
{
    return (Vec3){vec3_dot(face->corners[0], direction), vec3_dot(face->corners[1], direction),
                  vec3_dot(face->corners[2], direction)};
}

// Whether the triangle's farthest edge or vertex along a direction is active for that direction, and so may give it as
// a contact normal.
bool triangle_is_active(const PlacedMesh *placed_mesh, const PlacedTriangle *face, Vec3 direction);

// The direction and the negative distance to the nearest surface, for a point of the frame that is inside a solid mesh.
SurfaceDistance mesh_depenetration(const PlacedMesh *placed_mesh, Vec3 point);
