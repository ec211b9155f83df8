// A hold is a client's grab of a body or soft body. Each client has at most one.
#pragma once

#include "protocol/base/buffer.h"

typedef struct Simulation Simulation;

typedef struct {
    uint32_t client;
    carom_id id;
    carom_vector target;
} Hold;

typedef ARRAY(Hold) HoldList;

// NULL if the client holds nothing.
Hold *find_hold(const Simulation *simulation, uint32_t client);

// Returns whether the client held anything.
bool release_hold(Simulation *simulation, uint32_t client);

HoldList holds_copy(const HoldList *holds);
