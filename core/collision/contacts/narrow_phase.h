// The narrow phase: it updates the manifolds of the awake contacts whose motion bounds are spent, in parallel.
#pragma once

#include "base/jobs.h"
#include "base/sort.h"
#include "collision/contacts/budget.h"

enum {
    CHANGE_MANIFOLDS = 1 << 0,   // their number changed
    CHANGE_PARTED = 1 << 1,      // the boxes no longer meet
    CHANGE_WAKES = 1 << 2,       // it touches a sleeper
    CHANGE_SENSED_BY_A = 1 << 3, // b entered or left a's sensor
    CHANGE_NEEDS_CCD = 1 << 4,   // it is too fast for the solver, or about to bounce
    CHANGE_SENSED_BY_B = 1 << 5,
};

// A change that reaches beyond its own contact, and so waits until the threads have finished.
typedef struct {
    uint32_t contact, what;
    uint32_t first_manifold, manifold_count;
} ContactChange;

typedef struct {
    _Alignas(64) CollideScratch collide;
    ARRAY(ContactChange) changes;
    ARRAY(Manifold) manifolds;
    uint64_t volume_tests;
} ContactUpdater;

typedef struct {
    ARRAY(ContactUpdater) updaters; // by worker
    BudgetShares shares;
    IndexArray due;
    KeyArray order;
    ARRAY(ContactChange) changes; // by contact; their manifolds are already in place
    uint64_t volume_tests;
    CollideCounters counters; // of the last update, over all threads
} NarrowPhase;

typedef struct {
    uint64_t (*use_motion_bound)(Contact *pairs, const BodyTravel *travels); // the wide kernel of that name
    BoxKernel *collide_boxes;
    const BodySet *bodies;
    ContactSet *contacts;
    float duration; // of a tick
    float bounce_threshold;
    const uint32_t *allowances; // of tests, by contact; NULL with no budget
} ContactUpdate;

static inline bool spends_budget(const Contact *contact)
{
    return (contact->flags & (CONTACT_MESH | CONTACT_SENSOR | CONTACT_JOINED)) == CONTACT_MESH;
}

void update_contacts(NarrowPhase *narrow_phase, const ContactUpdate *update, carom_jobs *jobs);
void narrow_phase_free(NarrowPhase *narrow_phase);

// Writes a contact of two boxes for the wide kernel. Returns false for any other.
bool stage_speculative(const ContactUpdate *update, const Contact *contact, BoxPair *staged);

// Leaves in scratch->local_manifolds what the solver needs for the coming tick, in which the surfaces may move by
// `reach` against each other. Sets the contact's motion bound, and the `offset` from a's centre to b's that the
// manifolds go with. `boxes` is the wide kernel's result if the pair was staged, and else NULL. Returns whether the
// pair needs CCD.
bool collide_speculative(const ContactUpdate *update, Contact *contact, float reach, const BoxContact *boxes,
                         TestBudget *budget, CollideScratch *scratch, Vec3 *offset);

// Fills `built` with a Manifold for each LocalManifold, and carries over the forces of the contact's present ones.
void build_manifolds(const ContactUpdate *update, const Contact *contact, const LocalManifoldArray *local_manifolds,
                     Vec3 offset, Manifold *built);
