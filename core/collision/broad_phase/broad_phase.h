// Finding the bodies that are near each other. The trees are derived from the bodies' boxes, and are no part of the
// state: nothing depends on their layout.
#pragma once

#include "base/jobs.h"
#include "base/sort.h"
#include "collision/contacts/contacts.h"
#include "dynamics/joints/joints.h"

// One for each thread. The impact stage lists its pairs with them too.
typedef struct {
    _Alignas(64) index_array near;
    key_array pairs;
    index_array crowded;
} pair_finder;

// Among sleepers, floors and walls would widen every box above them, and draw all searches down.
enum { TREE_AWAKE, TREE_ASLEEP, TREE_STATIC, TREES };

typedef struct {
    box_tree trees[TREES];
    index_array unpaired;
    pair_finder finders[MAX_WORKERS];
} broad_phase;

void broad_phase_add(broad_phase *phase, const body_set *bodies, uint32_t body);
void broad_phase_remove(broad_phase *phase, const body_set *bodies, uint32_t body);
void broad_phase_rebuild(broad_phase *phase, const body_set *bodies);
void broad_phase_free(broad_phase *phase);

// Tells the trees of a body's new box.
void broad_phase_move(broad_phase *phase, body_set *bodies, uint32_t body);

// Replaces `found` with the bodies whose boxes overlap `box`, in no set order.
void broad_phase_collect(const broad_phase *phase, aabb box, index_array *found);

// Moves all the finders' pairs to the first one's, in order and without repeats.
const key_array *merge_found_pairs(broad_phase *phase, uint32_t workers);

// Lists, in order, the pairs whose boxes have come to overlap, and which have no contact.
const key_array *find_pairs(broad_phase *phase, body_set *bodies, const contact_set *contacts, uint64_t tick,
                            carom_jobs *jobs);

// Whether find_pairs gave the body only a few of its pairs, as so many others are sunk into it.
static inline bool is_in_crowd(const body_set *bodies, uint32_t body)
{
    return bodies->adjacency.items[body].paired_box.low.x == aabb_empty().low.x;
}

// A box about a point of the world, rounded outwards.
aabb box_in_world(dvec3 center, aabb local);

// Gives the body a new box if its own does not hold its travel, or is far too large. Returns whether it did.
bool fit_box(body_set *bodies, uint32_t body);
