// Approximates any shape by convex polyhedra, which the Voronoi cells can clip.
#pragma once

#include "shapes/shape.h"

// A convex part of the shape, in the shape's centred frame.
typedef struct {
    Hull *polyhedron;
    double radius, volume;
} Block;

typedef ARRAY(Block) BlockArray;

// For a round or concave shape, they are an approximation.
BlockArray blocks_of(const carom_shape *shape);
void blocks_free(BlockArray *blocks);

// Runs a concave shape's convex decomposition now, so that blocks_of finds it cached with the mesh.
void blocks_prepare(const carom_shape *shape);

// Uniformly, within blocks of that volume in all.
Dvec3 blocks_random_point(const BlockArray *blocks, double volume, uint64_t *seed);
