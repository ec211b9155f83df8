// Whether a state that came from outside keeps all that a step relies on: every count, index, list, flag and number.
// Whatever is added to snapshot/state_table.c needs its check in this folder.
#pragma once

#include "world/world.h"

// The name of the first part of the state that is not sound, or NULL. The world must have the assets of each of its
// bodies and soft bodies. It rebuilds the table of contacts, and needs a memory guard.
const char *find_invalid_part(carom_world *world);

// Each may rely on those before it.
bool bodies_are_valid(carom_world *world);
bool joints_are_valid(carom_world *world);
bool contacts_are_valid(carom_world *world);
bool soft_bodies_are_valid(carom_world *world);

static inline bool is_live_body(const BodySet *bodies, uint32_t body)
{
    return body < bodies->traits.count && bodies->traits.items[body].id;
}

static inline bool is_awake_body(const BodySet *bodies, uint32_t body)
{
    return body != NONE && bitset_has(&bodies->awake, body);
}
