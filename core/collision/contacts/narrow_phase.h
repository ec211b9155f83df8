// Keeping the manifolds of the awake contacts current.
#pragma once

#include "base/jobs.h"
#include "base/sort.h"
#include "collision/contacts/budget.h"

enum {
    CHANGE_MANIFOLDS = 1 << 0, // their number changed
    CHANGE_PARTED = 1 << 1,    // the boxes no longer meet
    CHANGE_WAKES = 1 << 2,     // it touches a sleeper
    CHANGE_SENSED = 1 << 3,    // the body entered or left the sensor
    CHANGE_NEEDS_CCD = 1 << 4, // it is left to the impact stage, being too fast for the solver or about to bounce
};

// What a thread may not do itself, as it reaches beyond one contact.
typedef struct {
    uint32_t contact, what;
    uint32_t first_manifold, manifold_count;
} contact_change;

typedef struct {
    _Alignas(64) collide_scratch collide;
    ARRAY(contact_change) changes;
    ARRAY(manifold) manifolds;
    uint64_t volume_tests;
} contact_updater;

typedef struct {
    contact_updater updaters[MAX_WORKERS];
    budget_shares shares;
    key_array order;
    ARRAY(contact_change) changes; // by contact; their manifolds are already in place
    uint64_t volume_tests;
} narrow_phase;

typedef struct {
    uint64_t (*use_motion_bound)(contact *pairs, const body_travel *travels); // the wide kernel of that name
    const body_set *bodies;
    contact_set *contacts;
    float duration; // of a tick
    float bounce_threshold;
    const uint32_t *allowances; // of tests, by contact; NULL with no budget
} contact_update;

static inline bool spends_budget(const contact *pair)
{
    return (pair->flags & (CONTACT_MESH | CONTACT_SENSOR | CONTACT_JOINED)) == CONTACT_MESH;
}

void update_contacts(narrow_phase *phase, const contact_update *update, carom_jobs *jobs);
void narrow_phase_free(narrow_phase *phase);

// Leaves in scratch->patches those that the solver needs for the coming tick, and sets the pair's slack, and the
// `offset` from a's centre to b's that goes with them. Returns whether the impact stage must look at the pair.
bool collide_speculative(const contact_update *update, contact *pair, float reach, test_budget *budget,
                         collide_scratch *scratch, vec3 *offset);

// Makes a manifold of each patch, carrying over the forces of the pair's present ones.
void build_manifolds(const contact_update *update, const contact *pair, const local_manifold_array *local_manifolds,
                     vec3 offset, manifold *built);
