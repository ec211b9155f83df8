// All that a simulation holds, which its operations change and its history keeps.
#pragma once

#include "protocol/scene/library.h"
#include "protocol/scene/limits.h"
#include "protocol/scene/scene.h"
#include "protocol/state/access.h"
#include "protocol/state/entities.h"
#include "protocol/state/holds.h"
#include "protocol/state/outcome.h"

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

void simulation_set_limits(simulation *world, world_limits limits);

bool check_in_bounds(const simulation *world, carom_vector position, const char *key, problem *why);

// After the physics removed things: forgets them, and tells the viewers.
void forget_removed(simulation *world, outcome *result);

// "body", "joint" or "soft", as in operations and events.
const char *kind_key(carom_kind kind);
