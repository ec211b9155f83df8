// A snapshot as bytes. Its lasting part is a scene, which any later release can open; beside that lies the core's
// image, with which the same build goes on to the bit.
#pragma once

#include "simulation/state/snapshot.h"
#include "simulation/world/simulation.h"

// Any thread may call it. Adds the meshes that the bytes name to `meshes`.
Buffer checkpoint_encode(const Snapshot *snapshot, MeshList *meshes);

// Makes a simulation that knows its scene, from a scene's `source`, but has no state until a checkpoint is decoded.
Simulation *checkpoint_open_origin(EncodedValue source, MeshList *archive, const SimulationOptions *options,
                                   carom_error *error);

// `exact` tells whether the image was of use. After a failure the world is fit only to be destroyed.
bool checkpoint_decode(Simulation *simulation, EncodedValue bytes, MeshList *archive, bool *exact, carom_error *error);

// Adds a mesh that `write_mesh` wrote in full.
bool archive_add(MeshList *archive, const char *content, Value *mesh, carom_error *error);
