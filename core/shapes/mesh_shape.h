// What the shapes that are made of triangles share.
#pragma once

#include "shapes/concave.h"

extern const ShapeClass mesh_class, heightfield_class, implicit_class, voxels_class;

// Makes the shape a mesh that has been generated for it, with its mass and surface, and gives up the caller's hold.
void shape_adopt_mesh(carom_shape *shape, carom_mesh *mesh);
