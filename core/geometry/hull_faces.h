// The first stage of making a hull.
#pragma once

#include "geometry/hull.h"

// By Qhull. Gives a zeroed hull its surface's vertices, its corners, and its faces without their offsets. `scaled` has
// the points within a unit of the origin. Returns false if they span no volume. Needs a memory guard.
bool hull_find_faces(Hull *hull, const Dvec3 *points, Dvec3 *scaled, size_t count);

// The same with no library, for browsers. It is slower, and also fails on very many points or very thin slivers.
bool hull_wrap_faces(Hull *hull, const Dvec3 *points, Dvec3 *scaled, size_t count);

// Along its normal, and twice as long as its area.
static inline Dvec3 polygon_area_vector(const Dvec3 *vertices, const uint32_t *corners, uint32_t count)
{
    Dvec3 sum = {0}, first = vertices[corners[0]];
    for (uint32_t i = 2; i < count; i++)
        sum = dvec3_add(
            sum, dvec3_cross(dvec3_sub(vertices[corners[i - 1]], first), dvec3_sub(vertices[corners[i]], first)));
    return sum;
}
