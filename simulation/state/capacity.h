// How much of each resource a world uses, and how much it may.
#pragma once

#include "simulation/state/state.h"

// The cap on spawned bodies and soft bodies; 0 if the world has none, and so evicts nothing.
uint64_t spawn_cap(const Simulation *simulation);

uint64_t resource_limit(const Simulation *simulation, Resource resource);
uint64_t resource_usage(const Simulation *simulation, Resource resource);

// Returns false, with an error that names the limit.
bool fail_over_limit(const Simulation *simulation, Resource resource, uint64_t usage, const char *key,
                     carom_error *error);

// Refuses a fragment whose counts alone are too large, before any of it is made.
bool check_counts(const Simulation *simulation, const Fragment *fragment, bool is_spawn, carom_error *error);

// For a world that has just been loaded. The operator's own file is held to its soft points, and not to their weight.
bool check_within_limits(const Simulation *simulation, bool is_own_file, carom_error *error);

// Brings the world's share of the host's total size up to date.
void report_size(Simulation *simulation);

// Claims bytes of the host's total for a client, until the next `report_size`.
bool reserve_size(Simulation *simulation, uint64_t bytes, const char *key, carom_error *error);

// The key of a spawn or a scene that an error about the resource points to.
const char *resource_key(Resource resource, const Fragment *fragment);
