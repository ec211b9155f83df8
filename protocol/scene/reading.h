// The state of reading one scene or operation.
#pragma once

#include "protocol/base/table.h"
#include "protocol/scene/library.h"
#include "protocol/scene/limits.h"

typedef struct scene_reading {
    arena *memory; // holds the records, and references to their shapes and soft models
    library *shared;
    world_limits limits;
    const char *folder; // of mesh files; NULL refuses them
    mesh_list *archive; // resolves meshes given by digest; NULL refuses them
    bool in_operation;
    bool trusted; // as in form_reader

    mesh_list meshes;          // all that it defined or used
    size_t triangles;          // of its meshes and other shapes
    size_t prepared_triangles; // of a mesh again for each scale and collider
    double soft_points;

    mesh_list world_meshes;
    bool has_world_meshes;
    arena shape_keys;
    table shape_index;
    LIST(carom_shape *) shapes;
} scene_reading;

// Reads `root` by the form. Afterwards only `meshes` is left to free.
bool scene_read(scene_reading *reading, const form *layout, value *root, void *record, problem *why);

// The world's mesh of that name, and that content unless it is NULL.
const named_mesh *find_world_mesh(scene_reading *reading, const char *name, const char *content);

// Counts triangles that are about to be prepared against the limit.
bool spend_triangles(form_reader *in, size_t count);
