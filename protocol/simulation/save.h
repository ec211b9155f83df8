// Writes a whole world: as a scene, for a checkpoint, or for a new viewer.
#pragma once

#include "protocol/scene/mesh_list.h"
#include "protocol/simulation/simulation.h"

// The world without its script and data, with meshes by digest. Those meshes are added to `meshes`.
void write_stored_state(simulation *world, mesh_list *meshes, writer *out);
