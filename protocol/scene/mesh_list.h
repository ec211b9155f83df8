// Meshes by name, and by the digest of their content.
#pragma once

#include "carom/mesh.h"
#include "protocol/base/digest.h"
#include "protocol/scene/keys.h"

typedef struct {
    char name[NAME_LIMIT + 1];
    digest content;
    carom_mesh *mesh;
    bool borrowed; // in a reading: it is the world's, and was not given
} named_mesh;

// It retains its meshes.
typedef LIST(named_mesh) mesh_list;

void mesh_list_add(mesh_list *meshes, named_mesh entry);

// Adds it unless the same name with the same content is there.
void mesh_list_include(mesh_list *meshes, const named_mesh *entry);
void mesh_list_include_all(mesh_list *meshes, const mesh_list *more);
void mesh_list_free(mesh_list *meshes);

// The last that has this name and this content; NULL for either matches any.
named_mesh *mesh_list_find(const mesh_list *meshes, const char *name, const char *content);

size_t mesh_triangles(const carom_mesh *mesh);
