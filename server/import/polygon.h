// Cutting a polygon into triangles.
#pragma once

#include "carom/types.h"

enum { CONCAVE_CORNER_LIMIT = 10000 }; // cutting one takes quadratic time

// Writes count − 2 triangles, wound as the polygon is. It may be concave, bent, or joined to a hole by a doubled edge.
// Returns false only if it is over the limit.
bool polygon_cut(const carom_vector *vertices, const uint32_t *corners, uint32_t count, carom_triangle *triangles);
