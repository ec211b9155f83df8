// Any shape as convex blocks with flat faces, to be cut up.
#pragma once

#include "shapes/shape.h"

// A convex part of the shape, in the shape's centred frame.
typedef struct {
    hull *polyhedron;
    double radius, volume;
} block;

typedef ARRAY(block) block_array;

// For a round or concave shape, a close likeness.
block_array blocks_of(const carom_shape *shape);
void blocks_free(block_array *blocks);

// Does now the slow part of that for a concave shape, which is kept with its mesh.
void blocks_prepare(const carom_shape *shape);

// Uniformly, within blocks of that volume in all.
dvec3 blocks_random_point(const block_array *blocks, double volume, uint64_t *seed);
