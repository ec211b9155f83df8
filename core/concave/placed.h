// A concave shape as seen from a search's frame, and the regions that are looked for in its tree.
#pragma once

#include "concave/search.h"

// The mesh's own coordinates go through doubles, so that a vast terrain keeps its digits near the frame's origin.
typedef struct {
    const mesh_model *model;
    dmat3 axes; // with the scale
    dvec3 shift;
    mat3 turn;
    float scale;
} placed_mesh;

// `center` and `rotation` are those of the centred frame.
static inline placed_mesh place_mesh(const concave_shape *concave, dvec3 center, dmat3 rotation)
{
    dmat3 axes = dmat3_scale(rotation, concave->scale);
    return (placed_mesh){concave->model, axes, dvec3_sub(center, dmat3_apply(axes, concave->center)),
                         (mat3){narrow(rotation.x), narrow(rotation.y), narrow(rotation.z)}, (float)concave->scale};
}

static inline vec3 placed_point(const placed_mesh *placed, dvec3 in_mesh)
{
    return narrow(dvec3_add(placed->shift, dmat3_apply(placed->axes, in_mesh)));
}

static inline dvec3 point_in_mesh(const placed_mesh *placed, dvec3 in_frame)
{
    return dvec3_scale(dmat3_apply_transposed(placed->axes, dvec3_sub(in_frame, placed->shift)),
                       1 / dvec3_length_squared(placed->axes.x));
}

static inline vec3 direction_in_mesh(const placed_mesh *placed, vec3 in_frame)
{
    return mat3_apply_transposed(placed->turn, in_frame);
}

static inline void place_triangle(const placed_mesh *placed, uint32_t index, placed_triangle *face)
{
    const carom_mesh *mesh = placed->model->mesh;
    for (int i = 0; i < 3; i++)
        face->corners[i] = placed_point(placed, mesh->vertices[mesh->triangles[index].corners[i]]);
    face->normal = mat3_apply(placed->turn, placed->model->relief.facets[index].normal);
    face->side = 1;
    face->index = index;
}

static inline void turn_over(placed_triangle *face)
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
bool triangle_leads(const placed_mesh *placed, const placed_triangle *face, vec3 direction);

// The way out of a solid for a point of the frame that is inside it.
surface_distance way_out(const placed_mesh *placed, vec3 point);

typedef struct {
    vec3 axis;
    float middle, half;
} slab;

// What lies in a box and in some slabs, in the coordinates of a mesh's index.
typedef struct {
    aabb box;
    slab slabs[4];
    uint32_t slab_count;
} region;

// A bit for each child of the node that is within the search's margin of the region, and a lower bound on the
// distance to each, in the world's units. The search sees those left out.
uint32_t children_near(contact_search *search, const fixed_node *node, const region *area, float scale, float *gaps);
