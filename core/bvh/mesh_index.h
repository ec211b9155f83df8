// A mesh's triangles in a box tree, to find those near a region, the closest point, and what a ray meets.
// Everything is in the mesh's own coordinates, and no query allocates.
#pragma once

#include "bvh/fixed_tree.h"
#include "geometry/mesh.h"

typedef struct {
    const carom_mesh *mesh; // which must outlive the index
    Dvec3 origin;           // the boxes are measured from here, the middle of the mesh's bounds
    FixedTree boxes;
} MeshIndex;

typedef struct {
    uint32_t triangle; // NONE if nothing is within reach
    double distance;
    TrianglePoint closest;
} MeshPoint;

typedef struct {
    uint32_t triangle; // NONE if nothing is within reach
    double distance;   // in multiples of the direction's length
} MeshRayHit;

MeshIndex mesh_index_build(const carom_mesh *mesh);
void mesh_index_free(MeshIndex *index);

// A box for fixed_tree_near and fixed_tree_cast that holds the given one, whatever the rounding.
Aabb mesh_index_region(const MeshIndex *index, Dvec3 low, Dvec3 high);

MeshPoint mesh_index_closest(const MeshIndex *index, Dvec3 point, double reach);

// Too far by at most this share. Much quicker where many triangles are about as close, as from the axis of a tube.
MeshPoint mesh_index_nearly_closest(const MeshIndex *index, Dvec3 point, double error);

MeshRayHit mesh_index_ray(const MeshIndex *index, Dvec3 origin, Dvec3 direction, double reach);

// How far a point lies behind the closest triangle: positive inside a solid, and negative outside.
double mesh_index_depth(const MeshIndex *index, Dvec3 point, const MeshPoint *nearest);
