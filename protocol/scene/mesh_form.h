// The `meshes` of a scene or a spawn.
#pragma once

#include "protocol/scene/mesh_list.h"

typedef struct {
    named_mesh *items;
    size_t count;
} mesh_set;

// Reading replaces each mesh in the value tree by {"digest"}, so that a history holds its triangles only once.
extern const key_type meshes_key; // mesh_set

extern const key_type mesh_name_key; // carom_mesh *

// Makes a mesh from a map of `vertices` and `triangles`. Returns NULL on failure.
carom_mesh *mesh_from_value(value *map, problem *why);
