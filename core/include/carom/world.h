// A world and its step. One thread at a time may use a world; different worlds are independent.
#ifndef CAROM_WORLD_H
#define CAROM_WORLD_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

// Threads that help with steps. Worlds may share them: a step that finds them busy runs on its caller alone.
typedef struct carom_jobs carom_jobs;

// `threads` counts the caller of the step. Returns NULL on failure.
carom_jobs *carom_jobs_create(uint32_t threads, carom_error *error);
void carom_jobs_destroy(carom_jobs *jobs);

// What a change of `rate` leaves behind, so that time runs on evenly. Both are 0 in a new world.
typedef struct {
    double offset;    // s: the time is this plus tick / rate
    double last_rate; // of the last tick, if the rate has changed since
} carom_clock;

typedef struct {
    carom_vector gravity;
    carom_vector wind; // the air's velocity, which soft bodies feel
    double rate;       // ticks a second
    uint32_t substeps;
    double bounce_threshold; // m/s: a slower impact has no restitution
    bool sleep;
    carom_integrator integrator;
    uint64_t budget;        // bounding-volume tests a tick on mesh contact; 0 is no limit
    carom_vector bounds[2]; // a dynamic body that leaves this box is removed
    uint32_t max_bodies;    // 0 is no limit; at the limit, bodies do not shatter
    uint64_t tick;          // where the clock starts
    carom_id next_id;       // where the ids start
    const char *simd;       // "portable", "avx2" or "avx512"; NULL picks the fastest. All give the same result.
    carom_clock clock;
} carom_world_def;

carom_world_def carom_world_defaults(void);

// Returns NULL on failure.
carom_world *carom_world_create(const carom_world_def *def, carom_error *error);
void carom_world_destroy(carom_world *world);

// The settings, clock and instruction set as they stand.
carom_world_def carom_world_definition(const carom_world *world);

// Changes the settings, all or none. It ignores `tick`, `next_id`, `simd` and `clock`.
carom_status carom_world_configure(carom_world *world, const carom_world_def *def, carom_error *error);

carom_status carom_world_set_gravity(carom_world *world, carom_vector gravity, carom_error *error);
carom_status carom_world_set_wind(carom_world *world, carom_vector wind, carom_error *error);
void carom_world_set_budget(carom_world *world, uint64_t budget);
void carom_world_set_max_bodies(carom_world *world, uint32_t max_bodies);

// Advances one tick; `jobs` may be NULL. It fails only for lack of memory, and then the world must be restored from a
// snapshot or destroyed.
carom_status carom_world_step(carom_world *world, carom_jobs *jobs);

// Covers the whole state. The same for every thread count and instruction set, but not across releases.
uint64_t carom_world_hash(const carom_world *world);

// The mechanical energy of the dynamic and the soft bodies.
typedef struct {
    double kinetic;       // J
    double gravitational; // J, from the origin
    double elastic;       // J in the springs of joints and of contacts, and in soft bodies
} carom_energy;

carom_energy carom_world_energies(const carom_world *world);

// The sum of the three, in joules.
double carom_world_energy(const carom_world *world);

typedef enum { CAROM_KIND_NONE, CAROM_KIND_BODY, CAROM_KIND_JOINT, CAROM_KIND_SOFT } carom_kind;

carom_kind carom_world_kind(const carom_world *world, carom_id id);

// Writes up to `capacity` ids in rising order, and returns how many there are.
size_t carom_world_ids(const carom_world *world, carom_kind kind, carom_id *ids, size_t capacity);

// Removes a body, joint or soft body. A body's joints and hair go with it, and its pins let go.
carom_status carom_world_remove(carom_world *world, carom_id id);

// Each `holder`, a number of the caller's choice, holds one point of a body or soft body and pulls it to a target.
carom_status carom_world_grab(carom_world *world, uint32_t holder, carom_id id, carom_vector point, carom_error *error);
carom_status carom_world_drag(carom_world *world, uint32_t holder, carom_vector target, carom_error *error);
void carom_world_let_go(carom_world *world, uint32_t holder);

typedef struct {
    const char *name;
    double milliseconds;
} carom_stage_time;

// What the last step did; `stages` last until the next. Stage names may change between releases.
typedef struct {
    size_t awake;          // bodies and soft bodies
    size_t contacts;       // pairs of bodies that touch, or nearly
    uint64_t volume_tests; // on mesh contact
    const carom_stage_time *stages;
    size_t stage_count;

    // Counts of work. Like `volume_tests`, they are the same on any machine and any number of threads.
    uint64_t box_overlaps;       // that the broad phase found
    uint64_t substeps;           // of the island of rigid bodies that took the most
    uint64_t solver_iterations;  // one for each time that a contact manifold or a joint was solved
    uint64_t triangle_tests;     // of a triangle against a shape or another triangle
    uint64_t toi_samples;        // distances measured in time-of-impact searches
    uint64_t soft_substeps;      // summed over the soft bodies
    uint64_t soft_contact_tests; // of soft bodies against each other and against rigid bodies
} carom_step_stats;

carom_step_stats carom_world_stats(const carom_world *world);

typedef struct {
    carom_id id;         // a body or a soft body
    double milliseconds; // of the last step
} carom_load;

// Estimates how much of the last step's time each thing caused. A pair's cost falls mostly on the more intricate shape,
// and otherwise on the newer body. Writes up to `capacity` loads in no set order, and sets `count` to how many there
// are.
carom_status carom_world_loads(const carom_world *world, carom_load *loads, size_t capacity, size_t *count,
                               carom_error *error);

CAROM_END_DECLARATIONS

#endif
