// Triangle meshes: immutable, counted by reference, and safe to share between threads and worlds.
#ifndef CAROM_MESH_H
#define CAROM_MESH_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

#define CAROM_MAX_MESH_TRIANGLES 4000000
#define CAROM_MAX_MESH_VERTICES 12000000
#define CAROM_MAX_MESH_COORDINATE 1e10

// What a mesh measures, and what it weighs at density 1.
typedef struct {
    carom_vector bounds[2];
    bool closed;
    bool solid; // closed, or with small holes only; otherwise it is a shell
    double area, volume;
    carom_vector center_of_mass;
    double inertia[3][3]; // about the centre of mass
} carom_mesh_measures;

// Copies, welds and orients the triangles, in linear time. Returns NULL on failure.
carom_mesh *carom_mesh_create(const carom_surface *surface, carom_error *error);
carom_mesh *carom_mesh_retain(carom_mesh *mesh);
void carom_mesh_release(carom_mesh *mesh);

// The welded, outward-facing triangles, which live as long as the mesh. They make the same mesh again, to the bit.
carom_surface carom_mesh_surface(const carom_mesh *mesh);

// `thickness` is what a shell weighs as; a solid ignores it.
carom_mesh_measures carom_mesh_measure(const carom_mesh *mesh, double thickness);

CAROM_END_DECLARATIONS

#endif
