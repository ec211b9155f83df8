// All that a simulation holds, which its operations change and its history keeps.
#pragma once

#include "carom/query.h"
#include "simulation/scene/library.h"
#include "simulation/scene/limits.h"
#include "simulation/scene/scene.h"
#include "simulation/state/access.h"
#include "simulation/state/entities.h"
#include "simulation/state/holds.h"
#include "simulation/state/outcome.h"
#include "simulation/state/players.h"
#include "simulation/state/rules_state.h"
#include "simulation/state/settings.h"
#include "simulation/state/total_size.h"

struct Simulation {
    Scene origin;
    const char *simd;
    WorldLimits input_limits; // the host's; they never change, so the threads that prepare operations may read them
    bool reports_contacts;
    uint32_t resets;        // counts resets, so that a history can tell when to start again
    TotalSize *total_size;  // NULL if the host sets none
    uint64_t reported_size; // this world's share of it
    RulesHost rules_host;
    carom_past *past;   // NULL until it is needed
    bool needs_no_past; // nothing will ever send it a query

    // The members from here on are those that a snapshot holds.
    carom_world *physics;
    EntityTable entities;
    Library library;
    HoldList holds;
    PlayerTable players;
    WorldLimits limits;
    Rules rules;
    SceneSettings settings;
    double speed; // simulated seconds a second
    bool paused;
    bool tick_begun; // its script has run and its inputs are taken, but its physics has not run
    uint64_t
        released_bytes; // of all shapes, meshes, data and soft models removed so far, which older snapshots keep alive
};

void simulation_set_limits(Simulation *simulation, WorldLimits limits);

bool check_in_bounds(const Simulation *simulation, carom_vector position, const char *key, carom_error *error);

// "body", "joint" or "soft", as in operations and events.
const char *kind_key(carom_kind kind);

// "body", "joint" or "soft body", as in messages for people.
const char *kind_noun(carom_kind kind);
