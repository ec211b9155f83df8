// The keys of every shape.
#pragma once

#include "carom/shape.h"
#include "simulation/scene/keys.h"

extern const Schema shape_schema; // carom_shape_def
extern const Schema field_schema; // carom_field

// Reading makes the shape, or shares an equal one.
extern const KeyType shape_key; // carom_shape *

// Whether it is a sphere, box, capsule, cylinder or plane: a few numbers, with no parts or triangles.
bool shape_is_primitive(const carom_shape *shape);

// Bytes that are equal for equal definitions. A mesh or a part is given by its address. The caller frees them.
Buffer shape_encode_definition(const carom_shape_def *def);
