// Triangle meshes: immutable, counted by reference, and safe to share between threads and worlds.
#ifndef CAROM_MESH_H
#define CAROM_MESH_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

// Copies, welds and orients the triangles. Returns NULL on failure.
carom_mesh *carom_mesh_create(const carom_surface *surface, carom_error *error);
carom_mesh *carom_mesh_retain(carom_mesh *mesh);
void carom_mesh_release(carom_mesh *mesh);

// The welded, outward-facing triangles, which live as long as the mesh.
carom_surface carom_mesh_surface(const carom_mesh *mesh);

CAROM_END_DECLARATIONS

#endif
