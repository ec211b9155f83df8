// The scene that a world was loaded from, apart from that world, to make more worlds like it. They share its meshes.
#pragma once

#include "simulation/scene/mesh_list.h"
#include "simulation/world/simulation.h"

// Immutable and counted by reference, so any thread may hold one.
typedef struct {
    _Atomic unsigned references;
    Buffer source; // in MessagePack, with meshes by digest
    MeshList meshes;
    RulesSource *rules; // the world's when this was made, which replace the scene's; may be NULL
} Blueprint;

Blueprint *blueprint_of(const Simulation *simulation);
Blueprint *blueprint_retain(Blueprint *blueprint);

// Whether the world still has the rules that it had then.
bool blueprint_is_current(const Blueprint *blueprint, const Simulation *simulation);

// NULL is allowed.
void blueprint_release(Blueprint *blueprint);

// Returns NULL on failure.
Simulation *simulation_load_blueprint(const Blueprint *blueprint, const SimulationOptions *options, carom_error *error);
