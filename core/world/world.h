// What a world is made of, and what its files ask of one another.
#pragma once

#include "base/id_map.h"
#include "carom/carom.h"
#include "collision/broad_phase/broad_phase.h"
#include "collision/contacts/narrow_phase.h"
#include "dynamics/bodies/definition.h"
#include "dynamics/ccd/ccd.h"
#include "dynamics/joints/definition.h"
#include "dynamics/solver/solver.h"
#include "soft/set.h"
#include "world/events.h"

// The settings and the clock, free of padding like all state.
typedef struct {
    Dvec3 gravity, wind, bounds[2];
    double rate, bounce_threshold;
    uint64_t budget, tick;
    uint32_t substeps, sleep, integrator, max_bodies;
} WorldSettings;

typedef struct {
    Dvec3 target;
    Vec3 anchor; // from the body's centre, in its axes
    uint32_t holder, body, unused;
} Grab;

// A body that is about to shatter.
typedef struct {
    uint32_t body;
    Dvec3 point;   // of the blow
    double energy; // that drives its pieces apart
} Breakage;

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
    ARRAY(Grab) grabs;
    SoftSet soft;   // with its own scratch
    Bitset changed; // bodies that the last step moved, or that were edited since
    EventLog events;

    // Derived from the state, or scratch.
    BroadPhase broad;
    NarrowPhase narrow;
    Solver solve;
    CcdPhase impacts;
    ARRAY(BodyMotion) previous; // of the bodies that the step moves, as it began
    ARRAY(Breakage) breakages;
    Bitset refitted;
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

static inline carom_id body_id(const carom_world *world, uint32_t body)
{
    return body_traits_of(&world->bodies, body)->id;
}

// Returns whether a definition is sound in itself, and otherwise fills in the error.
bool check_world(const carom_world_def *def, carom_error *error);
// What is in a slot, as it stands.
carom_body_def body_definition(const BodySet *bodies, uint32_t body);
carom_joint_def joint_definition(const carom_world *world, uint32_t index);

// The slot of a body, or NONE with the error filled in.
uint32_t find_body(const carom_world *world, carom_id id, const char *path, carom_error *error);

// For a sound definition whose id has been reserved. Returns the slot.
uint32_t add_body(carom_world *world, const carom_body_def *def);

// Waking a body wakes its island. Those that are static are left alone.
void wake_body(carom_world *world, uint32_t body);
void wake_neighbours(carom_world *world, uint32_t body);
void put_islands_to_sleep(carom_world *world);

// After a body's velocity was set from outside the solver: wakes it, and looks ahead anew.
void body_redirected(carom_world *world, uint32_t body);

// Puts a body somewhere else at once, with nothing swept on the way.
void place_body(carom_world *world, uint32_t body, Pose place);

// Notes where a body is heading, for its box and its contacts.
void forecast_travel(BodySet *bodies, uint32_t body, const TickSettings *tick);
TickSettings tick_settings_of(const carom_world *world);

// Takes the solver's results into the bodies, and moves the kinematic ones.
void integrate_bodies(carom_world *world, carom_jobs *jobs);

// As the step began, for any body.
const BodyMotion *motion_before(const carom_world *world, uint32_t body);

uint32_t add_contact(carom_world *world, uint32_t one, uint32_t other);
void remove_contact(carom_world *world, uint32_t index);

// The contact of two bodies, made if they have none.
uint32_t contact_between(carom_world *world, uint32_t one, uint32_t other);

// Tells that a fast body entered a sensor during the tick. The next narrow phase finds whether it is still there.
void sense_in_passing(carom_world *world, uint32_t one, uint32_t other);

// After a joint between two bodies came or went. `other` may be NONE.
void review_joined(carom_world *world, uint32_t one, uint32_t other);
void refresh_contacts(carom_world *world, carom_jobs *jobs);

// With `announce`, an event tells of each thing that goes.
void forget_id(carom_world *world, carom_id id, bool announce);
void remove_body(carom_world *world, uint32_t body, bool announce);
void break_joints(carom_world *world);
void shatter_bodies(carom_world *world);

// What the body would meet first if it went from one place by `move`. With no body in the hit, its time is 1.
carom_hit sweep_body_from(carom_world *world, uint32_t body, Dvec3 center, Dvec3 move);

// Each sets velocities or forces for the coming tick.
void follow_path(carom_world *world, uint32_t body);
void steer_character(carom_world *world, uint32_t body);
void pull_grabs(carom_world *world);

Pose path_pose(const BodyPath *path, bool loop, double time);
bool path_is_running(const carom_world *world, uint32_t body);
void update_ground_state(carom_world *world, uint32_t body);
void drop_grabs(carom_world *world, uint32_t body);
