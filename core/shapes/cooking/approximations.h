// Simpler things for a mesh to collide as. Each is made once, in the mesh's units, and lives as long as the mesh. Any
// thread may ask at any time. Each function returns NULL only if the thread's work budget ran out.
#pragma once

#include "bvh/piece.h"
#include "shapes/cooking/decompose.h"

typedef ARRAY(Ball) BallSet;

// Convex parts that follow its surface.
const HullSet *mesh_parts(carom_mesh *mesh);

// Its convex hull, alone.
const HullSet *mesh_convex_hull(carom_mesh *mesh);

// The leaves of its medial sphere tree, from mesh_middle().
const BallSet *mesh_spheres(carom_mesh *mesh);

// The surface of the cubes that fill it.
// The caller releases this one. It takes megabytes, so the mesh does not keep it.
carom_mesh *mesh_voxels(carom_mesh *mesh);
