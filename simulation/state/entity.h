// What the simulation knows of one body, joint or soft body beyond its physics.
#pragma once

#include "carom/world.h"
#include "simulation/scene/label.h"
#include "simulation/state/asset.h"

typedef struct {
    Label label;               // its name and data point into `name` and `data`
    carom_kind kind;           // CAROM_KIND_NONE in the gap that a removed entity leaves in a table
    uint32_t soft_points;      // that it counts as, which for a costly one is more than it has
    uint32_t pieces;           // that it may shatter into, each with its data
    bool is_evicted;           // only while room is being planned
    uint64_t bytes;            // its footprint, without its assets
    SharedAsset *shape, *data; // either may be NULL
    struct SharedName *name;
} Entity;

// Describes a thing that the physics has. It retains the assets and copies the label's name.
Entity entity_create(carom_world *physics, Label label, SharedAsset *shape, SharedAsset *data);

// Sets `bytes`, `soft_points` and `pieces` from the physics.
void entity_measure(carom_world *physics, Entity *entity);

// An entity and its copies share the name and the assets. Any thread may release one.
void entity_retain(const Entity *entity);
void entity_release(const Entity *entity);
