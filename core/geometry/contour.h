// Triangles from an implicit surface.
#pragma once

#include "geometry/field.h"
#include "geometry/mesh.h"

// Returns a closed mesh, as fine as the field's thinnest part needs and a fixed bound on the work allows. Returns NULL
// if it finds nothing inside the field.
carom_mesh *contour_field(const carom_field *field);
