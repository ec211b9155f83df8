// The keys of every shape.
#pragma once

#include "carom/shape.h"
#include "simulation/scene/keys.h"

extern const Schema shape_schema; // carom_shape_def
extern const Schema field_schema; // carom_field

// Reading makes the shape, or shares an equal one.
extern const KeyType shape_key; // carom_shape *

// Calls `visit` on the shape, or on each of a compound's parts, that is not a primitive. Returns how many there are.
size_t shape_visit_surfaces(const carom_shape *shape, void (*visit)(const carom_shape *part, void *context),
                            void *context);
