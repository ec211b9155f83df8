#include "simulation/scene/writing.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

bool written_find(const WrittenSet *set, const void *address, size_t *index)
{
    return table_find(&set->indices, &address, sizeof address, index);
}

void written_add(WrittenSet *set, const void *address)
{
    table_insert(&set->indices, arena_copy(&set->keys, &address, sizeof address), sizeof address,
                 set->indices.entries.count);
}

static void written_free(WrittenSet *set)
{
    table_free(&set->indices);
    arena_free(&set->keys);
}

static const NamedMesh *find_by_address(const MeshList *meshes, const carom_mesh *mesh)
{
    array_each (const NamedMesh, entry, meshes)
        if (entry->mesh == mesh)
            return entry;
    return NULL;
}

const char *name_mesh(SceneWriting *writing, carom_mesh *mesh)
{
    assert(writing->named && mesh);
    const NamedMesh *found = find_by_address(writing->named, mesh);
    if (found && writing->lists_named)
        mesh_list_include(&writing->meshes, found);
    found = found ? found : find_by_address(&writing->meshes, mesh);
    if (found)
        return found->name;
    NamedMesh entry = {.content = digest_of_surface(carom_mesh_surface(mesh)), .mesh = mesh};
    (void)snprintf(entry.name, sizeof entry.name, "#%s", entry.content.text);
    mesh_list_include(&writing->meshes, &entry);
    return mesh_list_find(&writing->meshes, entry.name, NULL)->name;
}

const char *name_drawing(SceneWriting *writing, const carom_shape *shape)
{
    assert(writing->purpose == FOR_VIEWERS);
    size_t index = 0;
    if (table_find(&writing->drawing_index, &shape, sizeof shape, &index))
        return writing->drawings.items[index]->name;
    Drawing *drawing = heap_new(Drawing, 1);
    *drawing = (Drawing){shape, .surface = carom_shape_surface(shape), .is_known = writing->shape_is_known};
    (void)snprintf(drawing->name, sizeof drawing->name, "#%.16s", digest_of_surface(drawing->surface).text);
    if (table_find(&writing->drawing_index, drawing->name, strlen(drawing->name), &index))
        drawing->is_known = true;
    else
        table_insert(&writing->drawing_index, drawing->name, strlen(drawing->name), writing->drawings.count);
    table_insert(&writing->drawing_index, &drawing->source, sizeof drawing->source, writing->drawings.count);
    array_push(&writing->drawings, drawing);
    return drawing->name;
}

void write_triangles(Writer *out, carom_surface surface)
{
    write_array(write_key(out, "triangles"));
    for (size_t i = 0; i < surface.triangle_count; i++)
        write_ids(out, surface.triangles[i].corners, 3);
    write_end(out);
}

static void write_surface(Writer *out, carom_surface surface)
{
    write_map(out);
    write_array(write_key(out, "vertices"));
    for (size_t i = 0; i < surface.vertex_count; i++)
        write_vector(out, surface.vertices[i]);
    write_end(out);
    write_triangles(out, surface);
    write_end(out);
}

void write_mesh(Writer *out, const NamedMesh *entry, WritingPurpose purpose)
{
    if (purpose != FOR_STORING) {
        write_surface(out, carom_mesh_surface(entry->mesh));
        return;
    }
    write_map(out);
    write_string(write_key(out, "digest"), entry->content.text);
    write_end(out);
}

void write_meshes(SceneWriting *writing, Writer *out)
{
    write_map(write_key(out, "meshes"));
    array_each (const NamedMesh, entry, &writing->meshes)
        write_mesh(write_key(out, entry->name), entry, writing->purpose);
    array_each (Drawing *, entry, &writing->drawings)
        if (!(*entry)->is_known)
            write_surface(write_key(out, (*entry)->name), (*entry)->surface);
    write_end(out);
}

void scene_writing_free(SceneWriting *writing)
{
    array_each (Drawing *, entry, &writing->drawings)
        free(*entry);
    array_free(&writing->drawings);
    table_free(&writing->drawing_index);
    mesh_list_free(&writing->meshes);
    written_free(&writing->stored_shapes);
    written_free(&writing->stored_data);
}
