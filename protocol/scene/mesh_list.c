#include "protocol/scene/mesh_list.h"

#include <string.h>

void mesh_list_add(mesh_list *meshes, named_mesh entry)
{
    carom_mesh_retain(entry.mesh);
    list_push(meshes, entry);
}

void mesh_list_include(mesh_list *meshes, const named_mesh *entry)
{
    if (!mesh_list_find(meshes, entry->name, entry->content.text))
        mesh_list_add(meshes, *entry);
}

void mesh_list_include_all(mesh_list *meshes, const mesh_list *more)
{
    bool was_empty = meshes->count == 0;
    list_each (const named_mesh, entry, more) {
        if (was_empty)
            mesh_list_add(meshes, *entry);
        else
            mesh_list_include(meshes, entry);
    }
}

void mesh_list_free(mesh_list *meshes)
{
    list_each (named_mesh, entry, meshes)
        carom_mesh_release(entry->mesh);
    list_free(meshes);
}

named_mesh *mesh_list_find(const mesh_list *meshes, const char *name, const char *content)
{
    for (size_t i = meshes->count; i-- > 0;) {
        named_mesh *entry = &meshes->items[i];
        if ((!name || strcmp(entry->name, name) == 0) && (!content || strcmp(entry->content.text, content) == 0))
            return entry;
    }
    return NULL;
}

size_t mesh_triangles(const carom_mesh *mesh)
{
    return carom_mesh_surface(mesh).triangle_count;
}
