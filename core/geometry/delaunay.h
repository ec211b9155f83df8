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
Dvec3 circumcenter(const Vec3 *points, Tetrahedron cell);
