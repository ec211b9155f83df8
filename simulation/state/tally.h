// Running totals of what a set of entities uses of each limited resource. An asset that several share counts once. The
// totals depend only on the set, and not on the order in which it was made, so a restored world has the same ones.
#pragma once

#include "protocol/base/table.h"
#include "simulation/state/entity.h"

// In the order in which a world makes room for them.
typedef enum {
    RESOURCE_SPAWNED, // bodies and soft bodies that count against the cap
    RESOURCE_BODIES,
    RESOURCE_JOINTS,
    RESOURCE_SOFT_POINTS,
    RESOURCE_PLAYERS_SOFT_POINTS, // those of the soft bodies that players spawned
    RESOURCE_MESHES,
    RESOURCE_TRIANGLES,
    RESOURCE_REPEATS, // bytes of hello that spell out a shape or data again
    RESOURCE_BYTES,
    RESOURCE_COUNT,
} Resource;

typedef struct {
    SharedAsset *asset; // retained
    uint32_t users;     // entities and parent assets
    uint32_t direct;    // entities alone
} AssetUse;

// A zeroed one is empty.
typedef struct {
    uint64_t totals[RESOURCE_COUNT];      // without meshes
    uint64_t mesh_totals[RESOURCE_COUNT]; // of the meshes in use, which a world counts by its library instead
    uint64_t asset_bytes;                 // the part of the bytes in `totals` that assets take
    uint64_t own_pieces;                  // that the things which were not spawned may shatter into
    ARRAY(AssetUse) uses;
    Table use_indices; // by the asset's key
} Tally;

void tally_add(Tally *tally, const Entity *entity);
void tally_remove(Tally *tally, const Entity *entity);

// For an asset that no entity stands for.
void tally_add_asset(Tally *tally, SharedAsset *asset);
void tally_remove_asset(Tally *tally, const SharedAsset *asset);

// NULL if nothing uses it. The pointer lasts until the tally next changes.
const AssetUse *tally_find(const Tally *tally, const Digest *key);

AssetSource tally_asset_source(const Tally *tally);

// Whether removing the entity may free some of the resource.
bool entity_uses(const Entity *entity, Resource resource);

void tally_free(Tally *tally);
