// Sphere trees, with eight children to a node, in which the spheres of every level cover the mesh's surface. A sphere
// holds the surface under it, but need not hold its children. Everything is relative to mesh_middle().
#pragma once

#include "bvh/piece.h"

enum { OCTREE_DEPTH = 6, MEDIAL_DEPTH = 4 }; // the most levels under the root

typedef struct {
    PieceArray pieces;
    Hierarchy shape;     // over the pieces, and measured; its childless clusters are all at the full depth
    ARRAY(Ball) spheres; // one for each cluster
} SphereTree;

// A sphere around the surface in each cell of an octree. Quick to build, and loose.
SphereTree sphere_tree_from_octree(const carom_mesh *mesh, uint32_t depth);

// Spheres that fill a solid from its medial axis, and stand out of it as little as they can.
SphereTree sphere_tree_from_medial_axis(const carom_mesh *mesh, uint32_t depth);

// For the builders. This limit keeps the number of pieces linear in the number of triangles.
static inline uint32_t max_pieces_per_triangle(const carom_mesh *mesh)
{
    return 2 + (1u << 22) / mesh->triangle_count;
}

// For the builders: makes the hierarchy from each piece's path from the root. A path has three bits for each level, and
// the first level's are the highest.
void sphere_tree_arrange(SphereTree *tree, const uint32_t *paths, uint32_t depth);

void sphere_tree_free(SphereTree *tree);
