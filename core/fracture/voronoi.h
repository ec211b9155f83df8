// A shape cut into Voronoi pieces.
#pragma once

#include "shapes/shape.h"

typedef struct {
    carom_shape *shape; // a hull or a compound of hulls, with its centre of mass at its origin; the caller releases it
    dvec3 center;       // in the whole shape's centred frame
} shard;

typedef ARRAY(shard) shard_array;

// Up to `count` pieces, smaller towards `impact`, a point of the centred frame. Together they are the shape, or for a
// round, concave or compound one a close likeness of flat faces. Pieces too small to be shapes are left out.
shard_array shape_fracture(const carom_shape *shape, dvec3 impact, uint32_t count, uint64_t seed);
