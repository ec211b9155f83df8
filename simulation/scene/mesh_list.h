// Meshes by name, and by the digest of their content.
#pragma once

#include "carom/mesh.h"
#include "protocol/base/digest.h"
#include "simulation/scene/keys.h"

typedef struct {
    char name[NAME_LIMIT + 1];
    Digest content;
    carom_mesh *mesh;
    bool borrowed; // the operation only names it, and the world already has it
} NamedMesh;

// It retains its meshes.
typedef ARRAY(NamedMesh) MeshList;

void mesh_list_add(MeshList *meshes, NamedMesh entry);

// Adds it unless the same name with the same content is there.
void mesh_list_include(MeshList *meshes, const NamedMesh *entry);
void mesh_list_include_all(MeshList *meshes, const MeshList *more);
void mesh_list_free(MeshList *meshes);

// Returns the last entry with this name and this digest, or NULL. A NULL name or digest matches any.
NamedMesh *mesh_list_find(const MeshList *meshes, const char *name, const char *content);

size_t mesh_triangles(const carom_mesh *mesh);
