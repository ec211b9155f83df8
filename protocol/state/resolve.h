// From a name or an id to a thing in a world, for a sender who may or may not change it.
#pragma once

#include "protocol/state/state.h"

// Finds what a reference names, which must be of that kind. The problem's path is `key`.
bool resolve(const simulation *world, reference target, carom_kind kind, const char *key, carom_id *id, problem *why);

// The same, and checks that the sender may change it.
bool resolve_changeable(const simulation *world, actor sender, reference target, carom_kind kind, const char *key,
                        carom_id *id, problem *why);
