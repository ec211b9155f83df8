// A library is what a world shares with the threads that prepare its operations: its meshes, and a cache of shapes
// that are slow to make.
#pragma once

#include <pthread.h>

#include "carom/shape.h"
#include "simulation/scene/mesh_list.h"
#include "simulation/scene/mesh_readers.h"

typedef struct {
    Digest definition;
    carom_shape *shape;
    uint64_t bytes; // its footprint, and that of its mesh
} RecentShape;

typedef struct {
    const MeshReaders *readers; // NULL if the host has none
    pthread_mutex_t lock;
    MeshList meshes;           // only the world's thread changes it, under the lock, so that thread reads it freely
    ARRAY(RecentShape) shapes; // the least recently used first
    uint64_t mesh_triangles, mesh_bytes; // of all `meshes`
} Library;

void library_start(Library *library, const MeshReaders *readers);
void library_free(Library *library);

// Adds the world's meshes to `copy`.
void library_copy_meshes(Library *library, MeshList *copy);

// Replaces the world's meshes, and takes ownership of the list.
void library_set_meshes(Library *library, MeshList meshes);

// Returns a new reference to the cached shape with that definition, or NULL.
carom_shape *library_find_shape(Library *library, Digest definition);
void library_add_shape(Library *library, Digest definition, carom_shape *shape);
