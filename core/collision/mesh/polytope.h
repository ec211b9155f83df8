// A box or a hull in SIMD columns, four of its vertices, faces or edges to a row. The last of each fills its row.
#pragma once

#include "collision/mesh/placed_mesh.h"

typedef struct {
    Vec3x4 normal;
    Float4 offset;
} FourFaces;

typedef struct {
    Vec3x4 start, span;
} FourEdges;

typedef struct {
    const Vec3x4 *vertices;
    const FourFaces *faces;
    const FourEdges *edges;
    uint32_t vertex_count, face_count, edge_count;
} Polytope;

typedef struct {
    Vec3x4 vertices[2];
    FourFaces faces[2];
    FourEdges edges[3];
} BoxColumns;

static inline Polytope polytope_of_hull(const Hull *hull)
{
    return (Polytope){(const Vec3x4 *)hull->columns,
                      (const FourFaces *)hull->face_columns,
                      (const FourEdges *)hull->edge_columns,
                      hull->vertex_count,
                      hull->face_count,
                      hull->edge_count};
}

static inline Polytope polytope_of_box(Vec3 half, BoxColumns *columns)
{
    const Float4 odd = {1, -1, 1, -1}, late = {1, 1, -1, -1}, none = {0};
    Float4 x = float4_splat(half.x), y = float4_splat(half.y), z = float4_splat(half.z);
    *columns = (BoxColumns){
        {{odd * x, late * y, z}, {odd * x, late * y, -z}},
        {{{{1, -1, 0, 0}, {0, 0, 1, -1}, none}, {half.x, half.x, half.y, half.y}}, {{none, none, {1, -1, -1, -1}}, z}},
        {{{-x, odd * y, late * z}, {2 * x, none, none}},
         {{late * x, -y, odd * z}, {none, 2 * y, none}},
         {{odd * x, late * y, -z}, {none, none, 2 * z}}}};
    return (Polytope){columns->vertices, columns->faces, columns->edges, 8, 6, 12};
}

// A bit for each lane of the row that starts at `first`, but for those that only fill it.
static inline uint32_t lanes_in_use(uint32_t first, uint32_t count)
{
    return count - first < 4 ? (1u << (count - first)) - 1 : 15;
}

// The least of the vertices' dot products with a direction.
static inline float polytope_lowest(const Polytope *polytope, Vec3 direction)
{
    Vec3x4 along = vec3x4_splat(direction);
    Float4 least = float4_splat(FLT_MAX);
    for (uint32_t row = 0; 4 * row < polytope->vertex_count; row++)
        least = float4_min(least, vec3x4_dot(polytope->vertices[row], along));
    return float4_smallest(least);
}

// The greatest distance by which the points are all outside one face, and that face's normal.
static inline SurfaceDistance polytope_face_gap(const Polytope *polytope, const Vec3 *points, int count)
{
    Float4 most = float4_splat(-FLT_MAX);
    Mask4 best_row = {0};
    for (int32_t row = 0; 4 * (uint32_t)row < polytope->face_count; row++) {
        const FourFaces *faces = &polytope->faces[row];
        Float4 gaps = vec3x4_dot(faces->normal, vec3x4_splat(points[0]));
        for (int i = 1; i < count; i++)
            gaps = float4_min(gaps, vec3x4_dot(faces->normal, vec3x4_splat(points[i])));
        gaps -= faces->offset;
        best_row = mask4_select(gaps > most, (Mask4){0} + row, best_row);
        most = float4_max(gaps, most);
    }
    int lane = largest_lane(most);
    return (SurfaceDistance){most[lane], vec3x4_lane(polytope->faces[best_row[lane]].normal, lane)};
}
