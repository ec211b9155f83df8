// The triangles that cover a solid.
#pragma once

#include "base/array.h"
#include "shapes/shape.h"

typedef struct {
    ARRAY(Dvec3) points; // in the shape's centred frame
    ARRAY(carom_triangle) faces;
} SoftSkin;

// The shape's own vertices come first. Faces are then split until no edge is much longer than `spacing`.
void skin_build(SoftSkin *skin, const carom_shape *shape, double spacing);
