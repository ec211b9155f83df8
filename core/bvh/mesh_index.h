// A mesh's triangles in a static tree, for closest points and rays. Everything is in the mesh's own coordinates, and no
// query allocates.
#pragma once

#include "bvh/static_tree.h"
#include "geometry/mesh.h"

typedef struct {
    const carom_mesh *mesh; // which must outlive the index
    Dvec3 origin;           // the boxes are relative to this, the middle of the mesh's bounds
    StaticTree boxes;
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

// Converts a box to the tree's floats, rounded outwards.
Aabb mesh_index_region(const MeshIndex *index, Dvec3 low, Dvec3 high);

MeshPoint mesh_index_closest(const MeshIndex *index, Dvec3 point, double reach);

// Finds a point that is farther than the closest by at most the share `error`. This is much quicker where many
// triangles are about as close, as from the axis of a tube.
MeshPoint mesh_index_nearly_closest(const MeshIndex *index, Dvec3 point, double error);

MeshRayHit mesh_index_ray(const MeshIndex *index, Dvec3 origin, Dvec3 direction, double reach);

// The depth of a point, given its closest point: positive inside a solid, and negative outside.
double mesh_index_depth(const MeshIndex *index, Dvec3 point, const MeshPoint *nearest);
