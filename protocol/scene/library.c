#include "protocol/scene/library.h"

#include <string.h>

enum { RECENT_SHAPES = 32 };

void library_start(library *shared)
{
    *shared = (library){0};
    pthread_mutex_init(&shared->lock, NULL);
}

void library_free(library *shared)
{
    list_each (recent_shape, entry, &shared->shapes)
        carom_shape_release(entry->shape);
    list_free(&shared->shapes);
    mesh_list_free(&shared->meshes);
    pthread_mutex_destroy(&shared->lock);
}

void library_copy_meshes(library *shared, mesh_list *copy)
{
    pthread_mutex_lock(&shared->lock);
    mesh_list_include_all(copy, &shared->meshes);
    pthread_mutex_unlock(&shared->lock);
}

void library_set_meshes(library *shared, mesh_list meshes)
{
    pthread_mutex_lock(&shared->lock);
    mesh_list old = shared->meshes;
    shared->meshes = meshes;
    pthread_mutex_unlock(&shared->lock);
    mesh_list_free(&old);
}

carom_shape *library_find_shape(library *shared, digest definition)
{
    carom_shape *found = NULL;
    pthread_mutex_lock(&shared->lock);
    for (size_t i = 0; i < shared->shapes.count && !found; i++) {
        recent_shape entry = shared->shapes.items[i];
        if (strcmp(entry.definition.text, definition.text) == 0) {
            found = carom_shape_retain(entry.shape);
            list_erase(&shared->shapes, i, 1);
            list_push(&shared->shapes, entry);
        }
    }
    pthread_mutex_unlock(&shared->lock);
    return found;
}

void library_add_shape(library *shared, digest definition, carom_shape *shape)
{
    pthread_mutex_lock(&shared->lock);
    if (shared->shapes.count == RECENT_SHAPES) {
        carom_shape_release(shared->shapes.items[0].shape);
        list_erase(&shared->shapes, 0, 1);
    }
    list_push(&shared->shapes, (recent_shape){definition, carom_shape_retain(shape)});
    pthread_mutex_unlock(&shared->lock);
}
