// The Delaunay tetrahedra of a set of points, by Qhull. Their circumcentres are the vertices of the Voronoi diagram.
#pragma once

#include "base/array.h"
#include "math/precise.h"

typedef struct {
    uint32_t corners[4]; // in rising order
} tetrahedron;

typedef ARRAY(tetrahedron) tetrahedron_array;

// The points may be flat, cospherical or repeated, but there must be five. Empty if Qhull gives up.
tetrahedron_array delaunay_tetrahedra(const vec3 *points, uint32_t count);

// Not finite for a flat tetrahedron.
dvec3 circumcenter(const vec3 *points, tetrahedron cell);
