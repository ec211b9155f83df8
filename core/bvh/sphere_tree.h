// Trees of spheres, eight to a node, in which the spheres of every level cover the mesh's surface. A sphere holds the
// surface under it, but need not hold its children. Everything is measured from mesh_middle().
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

// For the builders: the most pieces that one triangle may be cut into, which keeps their number linear.
static inline uint32_t cutting_allowance(const carom_mesh *mesh)
{
    return 2 + (1u << 22) / mesh->triangle_count;
}

// For the builders: sets the shape from each piece's path, which has three bits a level, the first level's highest.
void sphere_tree_arrange(SphereTree *tree, const uint32_t *paths, uint32_t depth);

void sphere_tree_free(SphereTree *tree);
