// From a name or an id to a thing in a world.
#pragma once

#include "simulation/state/sight.h"

// Finds what a reference names, which must be of that kind. What is out of sight is as if it were not there. An error's
// path is `key`.
bool resolve(const Sight *sight, Reference reference, carom_kind kind, const char *key, carom_id *id,
             carom_error *error);
