// A snapshot as bytes. It holds the world twice: as a scene, which any later release can open, and as the core's
// serialised state, with which the same build goes on to the bit.
#pragma once

#include "simulation/state/snapshot.h"
#include "simulation/world/simulation.h"

// Any thread may call it. Adds the meshes that the bytes name to `meshes`.
Buffer checkpoint_encode(const Snapshot *snapshot, MeshList *meshes);

// Makes a simulation that knows its scene, from a scene's `source`, but has no state until a checkpoint is decoded.
Simulation *checkpoint_open_origin(EncodedValue source, MeshList *archive, const SimulationOptions *options,
                                   carom_error *error);

// If the serialised state cannot be used, the world is built from the scene alone, and `inexact` says why. After a
// failure the simulation must be restored from a snapshot, decoded again or destroyed.
bool checkpoint_decode(Simulation *simulation, EncodedValue bytes, MeshList *archive, carom_error *inexact,
                       carom_error *error);

// Adds a mesh that `write_mesh` wrote in full.
bool archive_add(MeshList *archive, const char *digest, Value *mesh, carom_error *error);
