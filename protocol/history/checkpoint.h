// A snapshot as bytes. Its lasting part is a scene, which any later release can open; beside that lies the core's
// image, with which the same build goes on to the bit.
#pragma once

#include "protocol/simulation/simulation.h"
#include "protocol/state/snapshot.h"

// Any thread may call it. Adds the meshes that the bytes name to `meshes`.
buffer checkpoint_encode(const snapshot *state, mesh_list *meshes);

// Makes a simulation that knows its scene, from a scene's `source`, but has no state until a checkpoint is decoded.
simulation *checkpoint_open_origin(encoded_value source, mesh_list *archive, const simulation_options *options,
                                   problem *why);

// `exact` tells whether the image was of use. After a failure the world is fit only to be destroyed.
bool checkpoint_decode(simulation *world, encoded_value bytes, mesh_list *archive, bool *exact, problem *why);

// Adds a mesh that `write_mesh` wrote in full.
bool archive_add(mesh_list *archive, const char *content, value *mesh, problem *why);
