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
    uint32_t vertex_count, face_count, edge_count;
    Vec3 *vertices;      // about `center`
    float *columns;      // the vertices again as x x x x y y y y z z z z, with the last one repeated to fill the row
    float *face_columns; // likewise: x, y and z of the normals, and the offsets
    float *edge_columns; // likewise: x, y and z of the starts, and of the vectors from them to the ends
    HullFace *faces;
    uint32_t *corners;
    uint32_t *first_face; // where each vertex's faces start in `faces_around`, and one more entry for the end
    uint32_t *faces_around;
    Dvec3 center;          // of mass, in the frame of the points
    carom_surface surface; // in the frame of the points
} Hull;

// Returns NULL if the points span no volume, or if the thread's work budget is exhausted. Past MAX_HULL_VERTICES, the
// vertices that stand out least are left off.
Hull *hull_create(const Dvec3 *points, size_t count);
void hull_destroy(Hull *hull);

// For points that hull_create has taken. It has only its `surface`, in Qhull's order, by which stored soft bodies
// number their points.
Hull *hull_as_found(const Dvec3 *points, size_t count);

// The index of the support vertex: the farthest along a direction.
uint32_t hull_support(const Hull *hull, Vec3 direction);
