// The inside of a carom_mesh: welded triangles that face outwards, with their adjacency and their integrals.
#pragma once

#include <stdatomic.h>

#include "base/array.h"
#include "carom/mesh.h"
#include "geometry/triangle.h"

// A distribution of mass at density 1.
typedef struct {
    double amount; // a volume or an area
    Dvec3 center;
    Dmat3 inertia; // about the centre
} MeshIntegrals;

// Data that is cooked from a mesh once, and freed with it. It must not retain the mesh.
typedef struct MeshAttachment {
    void (*destroy)(struct MeshAttachment *attachment);
} MeshAttachment;

enum { MESH_ATTACHMENTS = 5 };

// Half-edge 3t + k runs from corner k of triangle t to the next corner. Every vertex is used, and no triangle names
// one twice, but a triangle may have no area.
struct carom_mesh {
    atomic_uint references;
    uint32_t vertex_count, triangle_count;
    Dvec3 *vertices;
    carom_triangle *triangles;
    uint32_t *twins;      // the other half-edge of each; NONE where an edge has one triangle, or more than two
    ARRAY(Triangle) caps; // fans that close the holes; with them, the surface has no border
    Dvec3 low, high;
    bool closed;           // it has no border, and holds a volume
    bool solid;            // closed, or with small holes only
    MeshIntegrals volume;  // of what the surface and its caps enclose
    MeshIntegrals surface; // of the triangles themselves
    MeshAttachment *_Atomic attachments[MESH_ATTACHMENTS];
};

// Makes a mesh of triangles that are known to face outwards, so their winding is kept. Returns NULL if they make no
// mesh. It needs a memory guard.
carom_mesh *mesh_create_as_wound(const carom_surface *surface);

// What is in the slot, made now if it is empty. Threads that race may each make one, but all get the same.
// Returns NULL, and leaves the slot empty, if making it exhausted the thread's work budget.
const MeshAttachment *mesh_attached(carom_mesh *mesh, uint32_t slot, MeshAttachment *(*make)(carom_mesh *mesh));

static inline Triangle mesh_triangle(const carom_mesh *mesh, uint32_t index)
{
    assert(index < mesh->triangle_count);
    const uint32_t *corners = mesh->triangles[index].corners;
    return (Triangle){{mesh->vertices[corners[0]], mesh->vertices[corners[1]], mesh->vertices[corners[2]]}};
}

static inline uint32_t half_edge_start(const carom_mesh *mesh, uint32_t half_edge)
{
    return mesh->triangles[half_edge / 3].corners[half_edge % 3];
}

static inline uint32_t half_edge_end(const carom_mesh *mesh, uint32_t half_edge)
{
    return mesh->triangles[half_edge / 3].corners[(half_edge + 1) % 3];
}

static inline Dvec3 mesh_middle(const carom_mesh *mesh)
{
    return dvec3_lerp(mesh->low, mesh->high, 0.5);
}

// The diagonal of its bounds.
static inline double mesh_size(const carom_mesh *mesh)
{
    return dvec3_distance(mesh->low, mesh->high);
}
