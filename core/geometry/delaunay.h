// The Delaunay tetrahedra of a set of points, by Qhull. Their circumcentres are the vertices of the Voronoi diagram.
#pragma once

#include "base/array.h"
#include "math/precise.h"

typedef struct {
    uint32_t corners[4]; // in rising order
} Tetrahedron;

typedef ARRAY(Tetrahedron) TetrahedronArray;

// The points may be flat, cospherical or repeated, but there must be five. Empty if Qhull gives up.
TetrahedronArray delaunay_tetrahedra(const Vec3 *points, uint32_t count);

// Not finite for a flat tetrahedron.
static inline Dvec3 circumcenter(const Vec3 *points, Tetrahedron cell)
{
    Dvec3 origin = widen(points[cell.corners[0]]), edges[3], sum = {0};
    for (int k = 0; k < 3; k++)
        edges[k] = dvec3_sub(widen(points[cell.corners[k + 1]]), origin);
    for (int k = 0; k < 3; k++)
        sum =
            dvec3_add_scaled(sum, dvec3_cross(edges[(k + 1) % 3], edges[(k + 2) % 3]), dvec3_length_squared(edges[k]));
    return dvec3_add_scaled(origin, sum, 0.5 / dmat3_determinant((Dmat3){edges[0], edges[1], edges[2]}));
}
