// Who has grabbed what.
#pragma once

#include "protocol/base/list.h"

typedef struct simulation simulation;

typedef struct {
    uint32_t client;
    carom_id id;
    carom_vector target;
} hold;

typedef LIST(hold) hold_list;

// NULL if the client holds nothing.
hold *find_hold(const simulation *world, uint32_t client);

// Returns whether the client held anything.
bool release_hold(simulation *world, uint32_t client);

hold_list holds_copy(const hold_list *holds);
