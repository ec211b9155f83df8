// Continuous collision detection (CCD), which runs after the solver.
//
// Speculative contacts stop most bodies. CCD takes the pairs that moved too fast for them, or that must bounce at the
// exact moment of impact. It finds each pair's time of impact (TOI) along the paths that the solver gave, and handles
// these TOI events in order of time: the bodies go back to that time, exchange impulses, and spend the rest of the tick
// on new paths, which are searched again.
#pragma once

#include "base/jobs.h"
#include "base/sort.h"
#include "carom/event.h"
#include "collision/contacts/body_pair.h"
#include "collision/contacts/narrow_phase.h"
#include "dynamics/graph/graph.h"
#include "dynamics/islands/islands.h"

// A body with its path through the tick.
typedef struct {
    uint32_t body;
    uint32_t impact_count; // that changed its path; each voids the impacts predicted before it
    bool awaited;          // an impact has been predicted for it
    bool stopped;          // it ran out of impacts or searches, and stays where it is for the rest of the tick
    bool is_listed;        // while a zone is being listed
    uint32_t next_held;    // in the ring of its impact zone, or NONE
    Trajectory path;
    Vec3 surplus; // its velocity less its path's, for a body that the solver deflected
    Vec3 stagger; // in free flight, semi-implicit Euler's velocity less the parabola's
    Vec3 spin;    // its true angular velocity, when turned as `spin_rotation`
    Quat spin_rotation;
} SweptBody;

typedef struct {
    double time;
    uint32_t a, b; // swept bodies
    Meeting meeting;
    uint32_t impact_count_a, impact_count_b;
    bool unsearched; // the budget was spent, so the pair is only known to be apart until `time`
} PredictedImpact;

typedef struct {
    uint32_t contact;
    carom_event event;
} ToiEvent;

typedef struct {
    uint32_t contact;
    Meeting meeting;
} SensorEntry;

// What a search of a candidate took, if it found no impact.
typedef struct {
    bool misses;
    uint32_t work;
    CollideCounters counters;
} Screening;

typedef struct {
    _Alignas(64) CollideScratch collide;
} Screener;

typedef struct {
    // The inputs of this tick.
    BodyGraph graph;
    const IslandSet *island_set;
    const NarrowPhase *narrow_phase;
    TickSettings tick;

    // The results, besides the bodies' new motions.
    ARRAY(ToiEvent) toi_events;
    KeyArray couplings; // pairs of bodies that took part in the same impact
    CollideCounters counters;
    ARRAY(SensorEntry) sensor_entries; // within the tick

    ARRAY(SweptBody) swept_bodies;
    IndexArray swept_body_of; // by body; an entry is stale unless that swept body names the body
    ARRAY(PredictedImpact) predicted;
    KeyArray queue; // a min-heap of (time, index in `predicted`)
    IndexArray near, zone;
    KeyArray candidates;
    CollideScratch collide;
    ARRAY(Screening) screenings;
    ARRAY(Screener) screeners; // by worker
    uint32_t searches_left;
    carom_work_budget search_budget, event_budget; // see WORK_PER_TICK
} CcdPhase;

void solve_continuous(CcdPhase *ccd, const BodyGraph *graph, const IslandSet *island_set,
                      const NarrowPhase *narrow_phase, const TickSettings *tick, carom_jobs *jobs);
void ccd_phase_free(CcdPhase *ccd);

// Lists the pairs to search, as sorted keys. The high half of a key is the lower body. The low half is twice the higher
// body, plus 1 unless the narrow phase flagged the pair.
const KeyArray *list_ccd_candidates(CcdPhase *ccd, carom_jobs *jobs);

// Most candidates miss. The first searches some on all threads, and returns false if that is not worth it. The second
// returns whether one of those missed, and then charges it as if it had been searched now, so threads change no result.
bool screen_candidates(CcdPhase *ccd, const uint64_t *keys, uint32_t count, carom_jobs *jobs);
bool take_screened_miss(CcdPhase *ccd, uint32_t index);

// Whether a contact's motion bound or manifolds prove that the pair sank no deeper than the solver can undo.
bool was_kept_apart(const CcdPhase *ccd, const Contact *contact);

bool may_need_ccd(const BodySet *bodies, uint32_t a, uint32_t b);

// Replaces `near` with the bodies whose boxes overlap this one's, less those that may_need_ccd would all reject.
void collect_ccd_neighbours(const BodyGraph *graph, uint32_t body, IndexArray *near);

// Whether a body that travels so far could pass through another.
bool is_fast(const BodyTraits *traits, float travel);

// How deep a pair may sink before it is a matter for CCD, and not for the solver.
float solver_depth(const BodyTraits *a, const BodyTraits *b);

// The body's path as the solver left it.
SweptBody trace_body(const CcdPhase *ccd, uint32_t body);

// Returns the index of the body's SweptBody, which is made on first use. That may move the others in memory.
uint32_t swept_body_for(CcdPhase *ccd, uint32_t body);

// NULL if it has not been made.
const SweptBody *swept_body_find(const CcdPhase *ccd, uint32_t body);

Vec3 swept_body_velocity(const SweptBody *swept, double time);
Vec3 swept_body_angular_velocity(const CcdPhase *ccd, const SweptBody *swept, Quat rotation);

// Starts a new path at `time`, whose velocity is the body's less `surplus`.
void swept_body_deflect(CcdPhase *ccd, SweptBody *swept, double time, Vec3 velocity, Vec3 angular_velocity,
                        Vec3 surplus);

// Voids the impacts that were predicted for its old path, and widens its box to hold the new one.
void swept_body_note_change(CcdPhase *ccd, SweptBody *moving);

// Whether it is jointed or in an impact zone, and so can have no TOI event.
bool is_held_with_others(const CcdPhase *ccd, uint32_t body);

// Each makes an impact zone of swept bodies, with their mechanisms and the zones that they are in, and lists it in
// `zone`. The first changes nothing, and returns false, unless all of those are in flight.
bool hold_together(CcdPhase *ccd, uint32_t a, uint32_t b, double time);
void hold_still(CcdPhase *ccd, uint32_t swept, double time);

// Writes the end of a deflected path into its body.
void swept_body_finish(CcdPhase *ccd, const SweptBody *swept);

// Solves the impact of two swept bodies. Lists in `deflected` those whose paths it changed, and returns how many.
uint32_t solve_toi_event(CcdPhase *ccd, const PredictedImpact *impact, uint32_t *deflected);
