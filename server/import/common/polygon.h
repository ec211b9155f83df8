// Polygon triangulation.
#pragma once

#include "carom/types.h"

enum { CONCAVE_CORNER_LIMIT = 10000 }; // ear clipping takes quadratic time

// Writes count − 2 triangles, wound as the polygon is. The polygon may be concave, non-planar, or joined to a hole by
// a doubled edge. Returns false only for a concave polygon with too many corners.
bool polygon_triangulate(const carom_vector *vertices, const uint32_t *corners, uint32_t count,
                         carom_triangle *triangles);
