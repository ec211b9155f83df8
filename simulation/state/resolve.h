// From a name or an id to a thing in a world.
#pragma once

#include "simulation/state/state.h"

// Finds what a reference names, which must be of that kind. An error's path is `key`.
bool resolve(const Simulation *simulation, Reference reference, carom_kind kind, const char *key, carom_id *id,
             carom_error *error);
