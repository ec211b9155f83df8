#include "simulation/scene/library.h"

#include <string.h>

#include "simulation/scene/footprint.h"

// The cache of slow shapes is outside the world's size, so it has limits of its own.
enum { RECENT_SHAPES = 32, RECENT_SHAPE_BYTES = 64 << 20 };

void library_start(Library *library, const MeshReaders *readers)
{
    *library = (Library){.readers = readers};
    pthread_mutex_init(&library->lock, NULL);
}

void library_free(Library *library)
{
    array_each (RecentShape, entry, &library->shapes)
        carom_shape_release(entry->shape);
    array_free(&library->shapes);
    mesh_list_free(&library->meshes);
    pthread_mutex_destroy(&library->lock);
}

void library_copy_meshes(Library *library, MeshList *copy)
{
    pthread_mutex_lock(&library->lock);
    mesh_list_include_all(copy, &library->meshes);
    pthread_mutex_unlock(&library->lock);
}

void library_set_meshes(Library *library, MeshList meshes)
{
    pthread_mutex_lock(&library->lock);
    MeshList old = library->meshes;
    library->meshes = meshes;
    pthread_mutex_unlock(&library->lock);
    mesh_list_free(&old);
    library->mesh_triangles = library->mesh_bytes = 0;
    array_each (const NamedMesh, entry, &meshes) {
        library->mesh_triangles += mesh_triangles(entry->mesh);
        library->mesh_bytes += mesh_footprint(entry->mesh);
    }
}

carom_shape *library_find_shape(Library *library, Digest definition)
{
    carom_shape *found = NULL;
    pthread_mutex_lock(&library->lock);
    for (size_t i = 0; i < library->shapes.count && !found; i++) {
        RecentShape entry = library->shapes.items[i];
        if (strcmp(entry.definition.text, definition.text) == 0) {
            found = carom_shape_retain(entry.shape);
            array_erase(&library->shapes, i, 1);
            array_push(&library->shapes, entry);
        }
    }
    pthread_mutex_unlock(&library->lock);
    return found;
}

void library_add_shape(Library *library, Digest definition, carom_shape *shape)
{
    const carom_mesh *mesh = carom_shape_definition(shape)->mesh;
    RecentShape added = {definition, shape, shape_footprint(shape) + (mesh ? mesh_footprint(mesh) : 0)};
    if (added.bytes > RECENT_SHAPE_BYTES)
        return;
    pthread_mutex_lock(&library->lock);
    uint64_t bytes = added.bytes;
    array_each (const RecentShape, entry, &library->shapes)
        bytes += entry->bytes;
    while (library->shapes.count == RECENT_SHAPES || bytes > RECENT_SHAPE_BYTES) {
        bytes -= library->shapes.items[0].bytes;
        carom_shape_release(library->shapes.items[0].shape);
        array_erase(&library->shapes, 0, 1);
    }
    carom_shape_retain(shape);
    array_push(&library->shapes, added);
    pthread_mutex_unlock(&library->lock);
}
