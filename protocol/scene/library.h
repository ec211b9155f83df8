// What a world shares with the threads that prepare its operations: its meshes, and the slow shapes made lately.
#pragma once

#include <pthread.h>

#include "carom/shape.h"
#include "protocol/scene/mesh_list.h"

typedef struct {
    digest definition;
    carom_shape *shape;
} recent_shape;

typedef struct {
    pthread_mutex_t lock;
    mesh_list meshes;          // only the world's thread changes it, under the lock, so that thread reads it freely
    LIST(recent_shape) shapes; // the least recently used first
} library;

void library_start(library *shared);
void library_free(library *shared);

// Adds the world's meshes to `copy`.
void library_copy_meshes(library *shared, mesh_list *copy);

// Takes `meshes` over, in place of the world's.
void library_set_meshes(library *shared, mesh_list meshes);

// A new reference, or NULL.
carom_shape *library_find_shape(library *shared, digest definition);
void library_add_shape(library *shared, digest definition, carom_shape *shape);
