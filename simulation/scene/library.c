#include "simulation/scene/library.h"

#include <string.h>

enum { RECENT_SHAPES = 32 };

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
    pthread_mutex_lock(&library->lock);
    if (library->shapes.count == RECENT_SHAPES) {
        carom_shape_release(library->shapes.items[0].shape);
        array_erase(&library->shapes, 0, 1);
    }
    array_push(&library->shapes, (RecentShape){definition, carom_shape_retain(shape)});
    pthread_mutex_unlock(&library->lock);
}
