// A whole scene, read and prepared: what a world is built from, and what `reset` goes back to.
#pragma once

#include "carom/world.h"
#include "simulation/scene/fragment.h"
#include "simulation/scene/player_settings.h"
#include "simulation/scene/rules_schema.h"

typedef struct {
    carom_world_def def;
    uint32_t version;
    uint64_t max_spawned;
    EncodedValue data;
    const char *json_schema;
    Fragment content;
    Rules rules;
    struct OperationItem *script;
    size_t script_count;
    PlayerSettings players;
} SceneItem;

typedef struct {
    Arena memory;
    SceneItem item;
    MeshList meshes; // including those of its script
    Buffer source;   // all of it in MessagePack, with meshes by digest
    Buffer script;   // the script alone, likewise; empty if there is none
    uint64_t bytes;  // the footprint of keeping it, without the shapes and meshes of its lists
} Scene;
