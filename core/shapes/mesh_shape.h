// What the shapes that are made of triangles share.
#pragma once

#include "shapes/concave.h"

extern const ShapeClass mesh_class, heightfield_class, implicit_class, voxels_class;

// Makes the shape a mesh that was generated for it, with its mass and surface. It takes over the caller's reference.
void shape_adopt_mesh(carom_shape *shape, carom_mesh *mesh);
