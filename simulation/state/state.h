// All that a simulation holds, which its operations change and its history keeps.
#pragma once

#include "simulation/scene/library.h"
#include "simulation/scene/limits.h"
#include "simulation/scene/scene.h"
#include "simulation/state/access.h"
#include "simulation/state/entities.h"
#include "simulation/state/holds.h"
#include "simulation/state/outcome.h"

struct Simulation {
    Scene origin;
    Buffer data; // the origin's
    const char *simd;
    WorldLimits input_limits; // for the threads that prepare operations, so it never changes
    bool reports_contacts;
    uint32_t resets; // so far, for a history to notice

    // What a snapshot holds.
    carom_world *physics;
    EntityTable entities;
    Library library;
    HoldList holds;
    WorldLimits limits;
    bool paused;
};

void simulation_set_limits(Simulation *simulation, WorldLimits limits);

bool check_in_bounds(const Simulation *simulation, carom_vector position, const char *key, carom_error *error);

// After the physics removed things: forgets them, and tells the viewers.
void forget_removed(Simulation *simulation, Outcome *outcome);

// "body", "joint" or "soft", as in operations and events.
const char *kind_key(carom_kind kind);
