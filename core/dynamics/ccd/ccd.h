// Continuous collision: after the solve, the fast bodies' paths are checked, and blows are dealt in order of time.
#pragma once

#include "base/jobs.h"
#include "base/sort.h"
#include "carom/event.h"
#include "collision/contacts/narrow_phase.h"
#include "collision/dispatch/time_of_impact.h"
#include "dynamics/graph/graph.h"
#include "dynamics/islands/islands.h"

// A body whose path through the tick matters.
typedef struct {
    uint32_t body;
    uint32_t impact_count; // that changed its path; an impact foreseen before one of them is void
    bool awaited;          // an impact has been foreseen for it
    bool stopped;          // it has had its share of work, and waits out the tick where it is
    Trajectory path;
    Vec3 surplus; // its true velocity less its path's, if the solver bent that
    Vec3 stagger; // the velocity to store at the end less the true one
    Vec3 spin;    // its true angular velocity, when turned as `spin_rotation`
    Quat spin_rotation;
} SweptBody;

typedef struct {
    double time;
    uint32_t a, b; // movers
    uint32_t impact_count_a, impact_count_b;
} PredictedImpact;

typedef struct {
    uint32_t contact;
    carom_event event;
} ToiEvent;

typedef struct {
    // The inputs of this tick.
    BodyGraph graph;
    const IslandSet *island_set;
    const NarrowPhase *narrow_phase;
    TickSettings tick;

    // The results, besides the bodies' new motions.
    ARRAY(ToiEvent) toi_events;
    CollideCounters counters;
    IndexArray sensor_entries; // contacts whose body entered their sensor within the tick

    ARRAY(SweptBody) swept_bodies;
    IndexArray swept_body_of; // each body; stale unless the mover names the body
    ARRAY(PredictedImpact) predicted;
    KeyArray queue; // a heap of time and place in `foreseen`
    IndexArray near;
    KeyArray candidates;
    CollideScratch collide;
    uint32_t searches_left;
} CcdPhase;

void solve_continuous(CcdPhase *ccd, const BodyGraph *graph, const IslandSet *island_set,
                      const NarrowPhase *narrow_phase, const TickSettings *tick, carom_jobs *jobs);
void ccd_phase_free(CcdPhase *ccd);

// Lists keys in order: the lower body, then twice the higher plus 1 unless the narrow phase left the pair to this
// stage. So a pair may come twice.
const KeyArray *list_ccd_candidates(CcdPhase *ccd, carom_jobs *jobs);

bool may_need_ccd(const BodySet *bodies, uint32_t a, uint32_t b);

// Replaces `near` with the bodies whose boxes overlap this one's, less those that may_need_ccd would all reject.
void collect_ccd_neighbours(const BodyGraph *graph, uint32_t body, IndexArray *near);

// Whether a body that travels so far could pass through another.
bool is_fast(const BodyTraits *traits, float travel);

// How deep a pair may sink before it is the impact stage's business rather than the solver's.
float solver_depth(const BodyTraits *a, const BodyTraits *b);

// Made on first use. Movers may move in memory when another is made.
uint32_t swept_body_for(CcdPhase *ccd, uint32_t body);
Vec3 swept_body_velocity(const SweptBody *swept, double time);
Vec3 swept_body_angular_velocity(const CcdPhase *ccd, const SweptBody *swept, Quat rotation);

// Starts a new path at `time`, and widens the body's box to hold it.
void swept_body_deflect(CcdPhase *ccd, SweptBody *swept, double time, Vec3 velocity, Vec3 angular_velocity);

// Takes a deflected mover's end of path into its body.
void swept_body_finish(CcdPhase *ccd, const SweptBody *swept);

// Deals the blow between two movers, and lists in `deflected` those whose paths it changed.
uint32_t solve_toi_event(CcdPhase *ccd, const PredictedImpact *impact, uint32_t *deflected);
