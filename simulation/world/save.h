// Writes a whole world: as a scene, for a checkpoint, or for a new viewer.
#pragma once

#include "simulation/scene/mesh_list.h"
#include "simulation/world/simulation.h"

// Writes the world for a checkpoint: without its script and data, and with meshes by digest. Adds those to `meshes`.
void write_stored_state(Simulation *simulation, MeshList *meshes, Writer *out);
