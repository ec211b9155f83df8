// The `meshes` of a scene or a spawn.
#pragma once

#include "simulation/scene/mesh_list.h"

typedef struct {
    NamedMesh *items;
    size_t count;
} MeshSet;

// Reading replaces each mesh in the value tree by {"digest"}, so that a history holds its triangles only once.
extern const KeyType meshes_key; // MeshSet

extern const KeyType mesh_name_key; // carom_mesh *

// Makes a mesh from a map of `vertices` and `triangles`. Returns NULL on failure.
carom_mesh *mesh_from_value(Value *map, carom_error *error);
