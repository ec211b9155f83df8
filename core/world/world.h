// A world: the state, the scratch of each phase, and what the files of this folder ask of one another.
#pragma once

#include "carom/carom.h"
#include "dynamics/bodies/definition.h"
#include "dynamics/joints/definition.h"
#include "dynamics/solver/solver.h"
#include "fracture/breakage.h"
#include "snapshot/world_state.h"
#include "soft/set.h"

typedef enum {
    PHASE_BROAD,
    PHASE_NARROW,
    PHASE_SOFT_CONTACT,
    PHASE_ISLANDS,
    PHASE_PREPARE,
    PHASE_SOLVE,
    PHASE_INTEGRATE,
    PHASE_CONTINUOUS,
    PHASE_SOFT_CONTINUOUS,
    PHASE_EVENTS,
    PHASE_COUNT,
} StepPhase;

struct carom_world {
    // State: what snapshot/state_table.c lists.
    WorldSettings settings;
    IdMap ids;
    BodySet bodies;
    ContactSet contacts;
    JointSet joints;
    GrabArray grabs;
    SoftSet soft; // with its own scratch
    EventLog events;

    // Pointers to the members above, for the modules below the world.
    WorldState state;
    BodyGraph graph;

    // Derived from the state, or scratch.
    BroadPhase broad_phase;
    NarrowPhase narrow_phase;
    Solver solver;
    CcdPhase ccd;
    BreakageArray breakages;
    BodyDefArray piece_defs;
    carom_stage_time phase_times[PHASE_COUNT];
};

static inline float tick_duration(const carom_world *world)
{
    return (float)(1 / world->settings.rate);
}

static inline double world_time(const carom_world *world)
{
    return (double)world->settings.tick / world->settings.rate;
}

static inline TickSettings tick_settings_of(const carom_world *world)
{
    const WorldSettings *settings = &world->settings;
    return (TickSettings){settings->tick,
                          settings->rate,
                          tick_duration(world),
                          settings->substeps,
                          narrow(settings->gravity),
                          settings->bounce_threshold,
                          settings->integrator};
}

// The slot of a body, or NONE with the error filled in.
uint32_t find_body(const carom_world *world, carom_id id, const char *path, carom_error *error);

// For a valid definition whose id has been reserved. Returns the slot.
uint32_t add_body(carom_world *world, const carom_body_def *def);

// Runs the narrow phase, and acts on what it found.
void refresh_contacts(carom_world *world, carom_jobs *jobs);

void remove_contact(carom_world *world, uint32_t index);

// With `announce`, a `removed` event reports each thing that goes.
void forget_id(carom_world *world, carom_id id, bool announce);
void remove_body(carom_world *world, uint32_t body, bool announce);

// Each removes what this tick loaded past its strength.
void break_joints(carom_world *world);
void shatter_bodies(carom_world *world);
