// Writes what is in a world as scene keys.
#pragma once

#include "simulation/scene/writing.h"
#include "simulation/state/state.h"

// Its label, less what is not for that purpose or reader.
Label label_to_write(const Entity *entity, const SceneWriting *writing);

// Writes one thing's keys into an open map.
void write_entity_keys(Simulation *simulation, const Entity *entity, SchemaWriter *to);

// Writes `bodies`, `joints`, `soft` and `meshes` into an open map: the entities from index `first` on, and the named
// meshes in `writing`.
void write_contents(Simulation *simulation, size_t first, SceneWriting *writing, Writer *out);

// The same for those things alone, and without `meshes`: it adds the ones that they use to `writing`.
void write_selection(Simulation *simulation, const IdList *ids, SceneWriting *writing, Writer *out);
