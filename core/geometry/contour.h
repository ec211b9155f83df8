// Triangles from an implicit surface.
#pragma once

#include "geometry/field.h"
#include "geometry/mesh.h"

// A closed mesh, as fine as the field's thinnest part needs and a bounded amount of work allows. NULL if nothing is
// found inside it.
carom_mesh *contour_field(const carom_field *field);
