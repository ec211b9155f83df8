// Finding the bodies that are near each other. The trees are derived from the bodies' boxes, and are no part of the
// state: nothing depends on their layout.
#pragma once

#include "base/jobs.h"
#include "base/sort.h"
#include "collision/contacts/contacts.h"
#include "dynamics/joints/joints.h"

// One for each thread. The impact stage lists its pairs with them too.
typedef struct {
    _Alignas(64) IndexArray near;
    KeyArray pairs;
    IndexArray crowded;
} PairFinder;

// Among sleepers, floors and walls would widen every box above them, and draw all searches down.
enum { TREE_AWAKE, TREE_ASLEEP, TREE_STATIC, TREES };

typedef struct {
    BoxTree trees[TREES];
    IndexArray unpaired;
    PairFinder finders[MAX_WORKERS];
} BroadPhase;

void broad_phase_add(BroadPhase *broad_phase, const BodySet *bodies, uint32_t body);
void broad_phase_remove(BroadPhase *broad_phase, const BodySet *bodies, uint32_t body);
void broad_phase_rebuild(BroadPhase *broad_phase, const BodySet *bodies);
void broad_phase_free(BroadPhase *broad_phase);

// Tells the trees of a body's new box.
void broad_phase_move(BroadPhase *broad_phase, BodySet *bodies, uint32_t body);

// Replaces `found` with the bodies whose boxes overlap `box`, in no set order.
void broad_phase_collect(const BroadPhase *broad_phase, Aabb box, IndexArray *found);

// Moves all the finders' pairs to the first one's, in order and without repeats.
const KeyArray *merge_found_pairs(BroadPhase *broad_phase, uint32_t workers);

// Lists, in order, the pairs whose boxes have come to overlap, and which have no contact.
const KeyArray *find_pairs(BroadPhase *broad_phase, BodySet *bodies, const ContactSet *contacts, uint64_t tick,
                           carom_jobs *jobs);

// Whether find_pairs gave the body only a few of its pairs, as so many others are sunk into it.
static inline bool is_overcrowded(const BodySet *bodies, uint32_t body)
{
    return bodies->adjacency.items[body].paired_box.low.x == aabb_empty().low.x;
}

// A box about a point of the world, rounded outwards.
Aabb box_in_world(Dvec3 center, Aabb local);

// Gives the body a new box if its own does not hold its travel, or is far too large. Returns whether it did.
bool fit_box(BodySet *bodies, uint32_t body);
