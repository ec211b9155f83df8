// The state of reading one scene or operation.
#pragma once

#include "protocol/base/table.h"
#include "simulation/scene/library.h"
#include "simulation/scene/limits.h"
#include "simulation/scene/shape_budget.h"

typedef struct SceneReading {
    Arena *memory; // holds the records, and references to their shapes and soft models
    Library *library;
    WorldLimits limits;
    const char *folder;        // of mesh files; NULL refuses them
    MeshList *archive;         // resolves meshes given by digest; NULL refuses them
    ShapeBudget *shape_budget; // for preparing shapes; NULL for no limit
    bool in_operation;
    bool has_upload;
    bool trusted; // it is a checkpoint's state: real numbers may be out of range, and shapes and data may be indices

    carom_shape *patched_shape; // if not NULL, it stands for whatever is given as a shape

    MeshList meshes;           // all that it defined or used
    size_t triangles;          // of its meshes and other shapes
    size_t prepared_triangles; // counts a mesh once for each scale and collider that it is used with
    double soft_points;
    uint64_t modal_work; // the sum of the squares of its solids' numbers of modes, as their eigenproblems take so long
    uint64_t bytes;      // the footprint of all that it made
    uint64_t script_bytes; // the part of that which a script took

    MeshList world_meshes;
    bool has_world_meshes;
    Arena shape_keys;
    Table shape_index;
    ARRAY(carom_shape *) shapes;

    // A stored state spells out a shape or data once, and then gives its index in these.
    ARRAY(carom_shape *) stored_shapes;
    ARRAY(EncodedValue) stored_data;
} SceneReading;

// Reads `root` into `record`. Afterwards the caller frees `meshes`; the rest of the reading is freed already.
bool scene_read(SceneReading *reading, const Schema *schema, Value *root, void *record, carom_error *error);

// Returns the world's mesh with that name and digest, or NULL. A NULL digest matches any.
const NamedMesh *find_world_mesh(SceneReading *reading, const char *name, const char *content);

// Counts triangles that are about to be prepared against the limit.
bool spend_triangles(SchemaReader *in, size_t count);

// Counts a footprint against the limit in bytes, so that reading stops before it has made more than a world may hold.
bool spend_bytes(SchemaReader *in, uint64_t bytes);
