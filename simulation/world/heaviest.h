// Finds whose spawned things a world's steps spend the most on, for a host that must lighten an overloaded world.
#pragma once

#include "simulation/world/simulation.h"

typedef struct {
    carom_id id;
    uint32_t player; // the client with the role play that spawned it, even if it has left; else 0
    uint32_t owner;  // of its account
    double share;    // of the last step's time
} ThingLoad;

typedef struct {
    ARRAY(ThingLoad) things; // heaviest first; the caller frees them
    double share;            // their sum
    size_t owner_count;      // of all whose spawned things take any time
} HeaviestOwner;

// The owners are those of eviction, so the script and all clients that have left are one.
HeaviestOwner simulation_find_heaviest_owner(const Simulation *simulation);
