// Whether a state that came from outside keeps all that a step relies on: every count, index, list, flag and number.
// Whatever is added to snapshot/state_table.c needs its check in this folder.
#pragma once

#include "snapshot/world_state.h"

// The name of the first part of the state that is not valid, or NULL. The world must have the assets of each of its
// bodies and soft bodies. It rebuilds the table of contacts, and needs a memory guard.
const char *find_invalid_part(const WorldState *state);

// Returns whether they are in range, and otherwise fills in the error.
bool check_settings(const WorldSettings *settings, carom_error *error);

// Each may rely on those before it.
bool bodies_are_valid(const WorldState *state);
bool wheels_are_valid(const WorldState *state);
bool joints_are_valid(const WorldState *state);
bool contacts_are_valid(const WorldState *state);
bool soft_bodies_are_valid(const WorldState *state);

static inline bool is_live_body(const BodySet *bodies, uint32_t body)
{
    return body < bodies->traits.count && bodies->traits.items[body].id;
}

static inline bool is_awake_body(const BodySet *bodies, uint32_t body)
{
    return body != NONE && bitset_has(&bodies->awake, body);
}
