// From a name or an id to a thing in a world, for a sender who may or may not change it.
#pragma once

#include "simulation/state/state.h"

// Finds what a reference names, which must be of that kind. The problem's path is `key`.
bool resolve(const Simulation *simulation, Reference target, carom_kind kind, const char *key, carom_id *id,
             carom_error *error);

// The same, and checks that the sender may change it.
bool resolve_changeable(const Simulation *simulation, Actor sender, Reference target, carom_kind kind, const char *key,
                        carom_id *id, carom_error *error);
