// A world: the state, the scratch of each phase, and what the files of this folder ask of one another.
#pragma once

#include "carom/carom.h"
#include "character/character.h"
#include "dynamics/bodies/definition.h"
#include "dynamics/islands/conservation.h"
#include "dynamics/joints/definition.h"
#include "dynamics/solver/solver.h"
#include "forces/forces.h"
#include "fracture/breakage.h"
#include "query/soft_sensing.h"
#include "snapshot/stale_blocks.h"
#include "soft/set.h"
#include "vehicle/vehicle.h"
#include "world/user_data.h"

typedef enum {
    PHASE_BROAD,
    PHASE_NARROW,
    PHASE_FORCES,
    PHASE_SOFT_CONTACT,
    PHASE_WHEELS,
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
    SoftSet soft;        // with its own scratch
    VehicleSet vehicles; // likewise
    EventLog events;

    UserData user_data;

    // Pointers to the members above, for the modules below the world.
    WorldState state;
    BodyGraph graph;

    // Derived from the state, or scratch.
    BroadPhase broad_phase;
    SoftBounds soft_bounds;
    SoftSensing soft_sensing;
    NarrowPhase narrow_phase;
    Solver solver;
    CcdPhase ccd;
    Conservation conservation;
    BreakageArray breakages;
    BodyDefArray piece_defs;
    ForcePhase forces;
    StaleBlocks stale;
    IndexArray found; // the bodies that a call between steps works on
    Bitset marked;    // empty between calls
    carom_stage_time phase_times[PHASE_COUNT];
};

static inline float tick_duration(const carom_world *world)
{
    return (float)(1 / world->settings.rate);
}

static inline double world_time(const carom_world *world)
{
    return world->settings.time_offset + (double)world->settings.tick / world->settings.rate;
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
                          settings->integrator,
                          settings->time_offset};
}

static inline CharacterScene character_scene_of(carom_world *world)
{
    return (CharacterScene){world->graph, &world->ids, tick_settings_of(world), &world->ccd.collide};
}

static inline QueryScene query_scene_of(const carom_world *world, const carom_filter *filter)
{
    return (QueryScene){&world->bodies, &world->broad_phase, filter, &world->soft.state, &world->soft_bounds};
}

// The slot of a body, or NONE with the error filled in.
uint32_t find_body(const carom_world *world, carom_id id, const char *path, carom_error *error);

// The same, for a call that may write to it.
uint32_t find_body_to_edit(carom_world *world, carom_id id, const char *path, carom_error *error);

// For a valid definition whose id has been reserved. Returns the slot.
uint32_t add_body(carom_world *world, const carom_body_def *def);

// Sets both velocities between steps, and wakes the body.
void change_velocities(carom_world *world, uint32_t body, Dvec3 velocity, Dvec3 angular_velocity);

// Leaves in `world->found` the body, and then every dynamic body that joints link to it.
void find_connected(carom_world *world, uint32_t body);

// Brings a joint up to date with a new definition, or with a change of its bodies, and wakes them.
void refresh_joint(carom_world *world, uint32_t index, const carom_joint_def *def);

// Runs the narrow phase, and acts on what it found.
void refresh_contacts(carom_world *world, carom_jobs *jobs);

void remove_contact(carom_world *world, uint32_t index);

// The points of carom_world_contact_points.
typedef void ContactPointVisitor(void *context, const carom_contact_point *point);
void visit_contact_points(const carom_world *world, ContactPointVisitor *visit, void *context);

// With `announce`, a `removed` event reports each thing that goes.
void forget_id(carom_world *world, carom_id id, bool announce);
void remove_body(carom_world *world, uint32_t body, bool announce);

// Each removes what this tick loaded past its strength.
void break_joints(carom_world *world);
void shatter_bodies(carom_world *world);
