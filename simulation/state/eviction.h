// Makes room in a world. Uploaded meshes that nothing uses go first. A world with a cap then evicts spawned things,
// with max-min fairness: the owner who uses the most of what is short loses the oldest thing that uses it. So a flood
// pushes out the flooder's own things, and a newcomer to a full world still gets room.
#pragma once

#include "simulation/state/state.h"

// What must go. Planning changes nothing in the world, so a spawn that does not fit needs no undoing.
typedef struct {
    IdList things;
    MeshList meshes;
    uint64_t growth; // of the world's size in bytes once all is done; 0 if it shrinks
} Eviction;

// What a spawn is about to add.
typedef struct {
    Actor sender;
    bool replayed; // it was accepted before, perhaps by other rules, so it is never refused
    const Fragment *fragment;
    const EntityList *entities;
    const MeshList *meshes; // those of the fragment that the world lacks
} Arrival;

// Fills a zeroed plan, which must be freed also on failure. Adds the things that it considered to `outcome->work`.
bool eviction_plan(Simulation *simulation, const Arrival *arrival, Eviction *eviction, Outcome *outcome,
                   carom_error *error);
void eviction_apply(Simulation *simulation, const Eviction *eviction, Outcome *outcome);
void eviction_free(Eviction *eviction);

// After a step made the pieces from `first_new` on: evicts older things, as far as is fair, to get under the cap.
void evict_for_pieces(Simulation *simulation, carom_id first_new, Outcome *outcome);
