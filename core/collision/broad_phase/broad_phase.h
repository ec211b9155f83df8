// The broad phase: trees of the bodies' fat boxes, and the pairs of bodies whose boxes overlap. The trees are derived
// from the boxes and are no part of the state, so no result may depend on their layout.
#pragma once

#include "base/jobs.h"
#include "base/sort.h"
#include "collision/contacts/contacts.h"
#include "dynamics/joints/joints.h"

// One thread's scratch. Continuous collision lists its candidates in it too.
typedef struct {
    _Alignas(64) IndexArray near;
    KeyArray pairs;
    IndexArray deferred; // bodies with many neighbours
    uint64_t neighbours;
} PairFinder;

// The first two hold the dynamic bodies. In a tree with them, a floor would widen every node above it.
typedef enum { TREE_AWAKE, TREE_ASLEEP, TREE_KINEMATIC, TREE_STATIC, TREES } BroadPhaseTree;

typedef struct {
    BoxTree trees[TREES];
    uint64_t neighbours; // a work counter: the boxes that the last find_pairs found
    IndexArray unpaired, overcrowded;
    KeyArray deferred_order;
    PairFinder finders[MAX_WORKERS];
} BroadPhase;

// A body's tree follows from its motion type and whether it is awake, so remove it before either changes.
void broad_phase_add(BroadPhase *broad_phase, const BodySet *bodies, uint32_t body);
void broad_phase_remove(BroadPhase *broad_phase, const BodySet *bodies, uint32_t body);

// Brings the trees into line with a slot whose records have been replaced, or have gone.
void broad_phase_refresh(BroadPhase *broad_phase, const BodySet *bodies, uint32_t body);
void broad_phase_free(BroadPhase *broad_phase);

// Call it when a body's fat box has changed. The next find_pairs then looks for its pairs.
void broad_phase_move(BroadPhase *broad_phase, BodySet *bodies, uint32_t body);

// Replaces `found` with the bodies whose boxes overlap `box`, in no set order.
void broad_phase_collect(const BroadPhase *broad_phase, Aabb box, IndexArray *found);

// The same in the trees from `first` to `last`. If there are more than `limit`, it stops early and returns false.
bool broad_phase_collect_some(const BroadPhase *broad_phase, Aabb box, BroadPhaseTree first, BroadPhaseTree last,
                              uint32_t limit, IndexArray *found);

// Moves all the finders' pairs to the first one's, sorted and without repeats.
const KeyArray *merge_found_pairs(BroadPhase *broad_phase, uint32_t workers);

// Lists, sorted, the pairs whose boxes have come to overlap and which have no contact.
const KeyArray *find_pairs(BroadPhase *broad_phase, BodySet *bodies, const ContactSet *contacts, uint64_t tick,
                           carom_jobs *jobs);

// Whether find_pairs gave the body only some of its pairs with dynamic bodies.
static inline bool is_overcrowded(const BodySet *bodies, uint32_t body)
{
    return bodies->adjacency.items[body].paired_box.low.x == aabb_empty().low.x;
}

// Moves a box from the origin to `center`, and rounds it outwards to floats.
Aabb box_in_world(Dvec3 center, Aabb local);

// Gives the body a new fat box if its own does not hold its travel, or is far too large. Returns whether it did.
bool fit_box(BodySet *bodies, uint32_t body);
