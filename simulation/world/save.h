// Writes a whole world: as a scene, for a checkpoint, or for a new viewer.
#pragma once

#include "simulation/scene/mesh_list.h"
#include "simulation/world/simulation.h"

// The world without its script and data, with meshes by digest. Those meshes are added to `meshes`.
void write_stored_state(Simulation *simulation, MeshList *meshes, Writer *out);
