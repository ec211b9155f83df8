// Finds whose spawned things a world's steps spend the most on, for a host that must lighten an overloaded world.
#pragma once

#include "simulation/world/simulation.h"

// A thing's load is its number of contact points, or for a soft body that is awake its number of points.
typedef struct {
    uint32_t owner;       // the client whose evictable things have the greatest load; 0 for the script
    IdList ids;           // those of them that have any load, in rising order; the caller frees them
    double spawned_share; // the load of all evictable things, over that of the whole world
} HeaviestOwner;

// It finds nothing in a world with no cap on spawned things, since such a world evicts nothing.
HeaviestOwner simulation_find_heaviest_owner(const Simulation *simulation);
