// The inside of a simulation, for its operations and its history.
#pragma once

#include "protocol/simulation/entities.h"
#include "protocol/simulation/scene.h"
#include "protocol/simulation/simulation.h"

typedef LIST(hold) hold_list;

struct simulation {
    scene origin;
    buffer data; // the origin's
    const char *simd;
    world_limits input_limits; // for the threads that prepare operations, so it never changes
    bool reports_contacts;
    uint32_t resets; // so far, for a history to notice

    // What a snapshot holds.
    carom_world *physics;
    entity_table entities;
    library shared;
    hold_list holds;
    world_limits limits;
    bool paused;
};

// With nothing in it, not even physics.
simulation *simulation_start(const simulation_options *options);

// Reads the scene that the world starts from, but builds nothing.
bool simulation_read_origin(simulation *world, value *root, scene_reading reading, problem *why);

// Makes the world what the scene says. `restoring` takes its owners as they are given.
bool simulation_build(simulation *world, const scene_item *item, bool restoring, problem *why);

void simulation_set_limits(simulation *world, world_limits limits);

// Finds what a reference names, which must be of that kind. The problem's path is `key`.
bool resolve(const simulation *world, reference target, carom_kind kind, const char *key, carom_id *id, problem *why);

// The same, and checks that the sender may change it.
bool resolve_changeable(const simulation *world, actor sender, reference target, carom_kind kind, const char *key,
                        carom_id *id, problem *why);

bool check_in_bounds(const simulation *world, carom_vector position, const char *key, problem *why);

// After the physics removed things: forgets them, and tells the viewers.
void forget_removed(simulation *world, outcome *result);

hold *find_hold(const simulation *world, uint32_t client);

// Returns whether the client held anything.
bool release_hold(simulation *world, uint32_t client);

// "body", "joint" or "soft", as in operations and events.
const char *kind_key(carom_kind kind);
