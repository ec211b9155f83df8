// A whole scene, read and prepared: what a world is built from, and what `reset` goes back to.
#pragma once

#include "carom/world.h"
#include "protocol/scene/fragment.h"

typedef struct {
    carom_world_def def;
    uint32_t version;
    uint64_t max_spawned;
    encoded_value data;
    const char *schema;
    fragment content;
    struct operation_item *script;
    size_t script_count;
} scene_item;

typedef struct {
    arena memory;
    scene_item item;
    mesh_list meshes; // its script's too
    buffer source;    // all of it in MessagePack, with meshes by digest
    buffer script;    // the same of its script; empty if it has none
} scene;
