// Convex polyhedra, with coplanar triangles merged into polygons.
#pragma once

#include "math/precise.h"

enum { MAX_FACE_CORNERS = 32, MAX_HULL_VERTICES = 4096 };

typedef struct {
    Vec3 normal;
    float offset;          // of its plane along the normal
    uint32_t first, count; // in `corners`, anticlockwise from outside
} HullFace;

typedef struct {
    uint32_t vertex_count, face_count;
    Vec3 *vertices; // about `center`
    float *columns; // the vertices again as x x x x y y y y z z z z, with the last one repeated to fill the row
    HullFace *faces;
    uint32_t *corners;
    uint32_t *first_face; // for each vertex and one more, where its faces start in `faces_around`
    uint32_t *faces_around;
    Dvec3 center;          // of mass, in the frame of the points
    carom_surface surface; // in the frame of the points
} Hull;

// Returns NULL if the points span no volume. Past MAX_HULL_VERTICES, the corners that stand out least are left off.
Hull *hull_create(const Dvec3 *points, size_t count);
void hull_destroy(Hull *polyhedron);

// The vertex that lies farthest along a direction.
uint32_t hull_support(const Hull *polyhedron, Vec3 direction);
