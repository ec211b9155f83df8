#include "simulation/scene/mesh_list.h"

#include <assert.h>
#include <string.h>

void mesh_list_add(MeshList *meshes, NamedMesh entry)
{
    assert(entry.mesh);
    carom_mesh_retain(entry.mesh);
    array_push(meshes, entry);
}

void mesh_list_include(MeshList *meshes, const NamedMesh *entry)
{
    if (!mesh_list_find(meshes, entry->name, entry->content.text))
        mesh_list_add(meshes, *entry);
}

void mesh_list_include_all(MeshList *meshes, const MeshList *more)
{
    bool was_empty = meshes->count == 0;
    array_each (const NamedMesh, entry, more) {
        if (was_empty)
            mesh_list_add(meshes, *entry);
        else
            mesh_list_include(meshes, entry);
    }
}

void mesh_list_free(MeshList *meshes)
{
    array_each (NamedMesh, entry, meshes)
        carom_mesh_release(entry->mesh);
    array_free(meshes);
}

NamedMesh *mesh_list_find(const MeshList *meshes, const char *name, const char *content)
{
    for (size_t i = meshes->count; i-- > 0;) {
        NamedMesh *entry = &meshes->items[i];
        if ((!name || strcmp(entry->name, name) == 0) && (!content || strcmp(entry->content.text, content) == 0))
            return entry;
    }
    return NULL;
}

size_t mesh_triangles(const carom_mesh *mesh)
{
    return carom_mesh_surface(mesh).triangle_count;
}
