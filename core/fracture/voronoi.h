// A shape cut into Voronoi pieces.
#pragma once

#include "shapes/shape.h"

typedef struct {
    carom_shape *shape; // a hull or a compound of hulls, with its centre of mass at its origin; the caller releases it
    Dvec3 center;       // in the whole shape's centred frame
} Shard;

typedef ARRAY(Shard) ShardArray;

// Up to `count` pieces, smaller towards `impact`, a point of the centred frame. Together they are the shape, or for a
// round, concave or compound one an approximation with flat faces. Pieces too small to be shapes are left out.
ShardArray shape_fracture(const carom_shape *shape, Dvec3 impact, uint32_t count, uint64_t seed);
