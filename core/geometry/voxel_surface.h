// The outside of a set of cubes.
#pragma once

#include "carom/shape.h"
#include "geometry/mesh.h"

enum { MAX_VOXEL_INDEX = 100000, MAX_VOXEL_FACES = 1000000 };

// Cell (0, 0, 0) has its lowest corner at `origin`. A cell may be given twice. Returns NULL past MAX_VOXEL_FACES.
carom_mesh *voxel_surface(const carom_cell *cells, size_t count, Dvec3 origin, double edge);
