// What the simulation knows of one body, joint or soft body beyond its physics.
#pragma once

#include "carom/body.h"
#include "carom/world.h"
#include "simulation/scene/label.h"
#include "simulation/state/asset.h"

typedef struct {
    Label label;               // its names and data point into the members below
    carom_kind kind;           // CAROM_KIND_NONE in the gap that a removed entity leaves in a table
    uint32_t soft_points;      // that it counts as, which for a costly one is more than it has
    uint32_t pieces;           // that it may shatter into, each with its data
    bool is_evicted;           // only while room is being planned
    uint64_t bytes;            // its footprint, without its assets
    SharedAsset *shape, *data; // either may be NULL
    struct SharedBytes *name, *controller, *visible_to, *private_data;
} Entity;

// Describes a thing that the physics has. It retains the assets and copies the label's names and private data.
Entity entity_create(carom_world *physics, Label label, SharedAsset *shape, SharedAsset *data);

// The same for a body as it will be with a new definition.
Entity entity_of_body(carom_world *physics, Label label, const carom_body_def *def, SharedAsset *shape,
                      SharedAsset *data);

// Sets `bytes`, `soft_points` and `pieces` from the physics.
void entity_measure(carom_world *physics, Entity *entity);

// An entity and its copies share the names and the assets. Any thread may release one.
void entity_retain(const Entity *entity);
void entity_release(const Entity *entity);
