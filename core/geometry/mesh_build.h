// The steps that turn raw triangles into a carom_mesh. Each takes linear time, and changes nothing if it is run again.
#pragma once

#include "geometry/mesh.h"

// For each half-edge, the next one between the same two vertices, in a ring. The caller frees it.
uint32_t *mesh_edge_rings(const carom_mesh *mesh);

// Joins border vertices that coincide, and sets the bounds. Drops the triangles that this collapses, the second side of
// a mesh that has every triangle twice, and the vertices that no triangle uses.
void mesh_weld(carom_mesh *mesh);

// Winds neighbours alike, and turns every shell to face away from the material.
void mesh_orient(carom_mesh *mesh);

// Sets the twins and the caps, and returns the area of the holes.
double mesh_connect(carom_mesh *mesh);

// Sets the integrals over the surface and over the volume.
void mesh_integrate(carom_mesh *mesh);
