// Any shape as convex blocks with flat faces, to be cut up.
#pragma once

#include "shapes/shape.h"

// A convex part of the shape, in the shape's centred frame.
typedef struct {
    Hull *polyhedron;
    double radius, volume;
} Block;

typedef ARRAY(Block) BlockArray;

// For a round or concave shape, a close likeness.
BlockArray blocks_of(const carom_shape *shape);
void blocks_free(BlockArray *blocks);

// Does now the slow part of that for a concave shape, which is kept with its mesh.
void blocks_prepare(const carom_shape *shape);

// Uniformly, within blocks of that volume in all.
Dvec3 blocks_random_point(const BlockArray *blocks, double volume, uint64_t *seed);
