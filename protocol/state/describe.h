// Writes what is in a world as scene keys.
#pragma once

#include "protocol/scene/writing.h"
#include "protocol/state/state.h"

// Writes one thing's keys into an open map.
void write_entity_keys(simulation *world, const entity *thing, form_writer *to);

// Writes `bodies`, `joints`, `soft` and `meshes` into an open map: the entities from index `first` on, and the named
// meshes in `writing`.
void write_contents(simulation *world, size_t first, scene_writing *writing, writer *out);
