// A mesh's triangles in a box tree, to find those near a region, the closest point, and what a ray meets.
// Everything is in the mesh's own coordinates, and no query allocates.
#pragma once

#include "bvh/fixed_tree.h"
#include "geometry/mesh.h"

typedef struct {
    const carom_mesh *mesh; // which must outlive the index
    dvec3 origin;           // the boxes are measured from here, the middle of the mesh's bounds
    fixed_tree boxes;
} mesh_index;

typedef struct {
    uint32_t triangle; // NONE if nothing is within reach
    double distance;
    triangle_point closest;
} mesh_point;

typedef struct {
    uint32_t triangle; // NONE if nothing is within reach
    double distance;   // in multiples of the direction's length
} mesh_ray_hit;

mesh_index mesh_index_build(const carom_mesh *mesh);
void mesh_index_free(mesh_index *index);

// A box for fixed_tree_near and fixed_tree_cast that holds the given one, whatever the rounding.
aabb mesh_index_region(const mesh_index *index, dvec3 low, dvec3 high);

mesh_point mesh_index_closest(const mesh_index *index, dvec3 point, double reach);

// Too far by at most this share. Much quicker where many triangles are about as close, as from the axis of a tube.
mesh_point mesh_index_nearly_closest(const mesh_index *index, dvec3 point, double error);

mesh_ray_hit mesh_index_ray(const mesh_index *index, dvec3 origin, dvec3 direction, double reach);

// How far a point lies behind the closest triangle: positive inside a solid, and negative outside.
double mesh_index_depth(const mesh_index *index, dvec3 point, const mesh_point *nearest);
