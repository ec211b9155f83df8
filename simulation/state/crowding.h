// Refuses a spawn whose things lie so much inside one another that its first steps would take far longer than their
// number suggests. It counts tests and reads no clock, so it decides the same on every machine.
#pragma once

#include "simulation/state/entities.h"

// What the spawns of one message add to the next step, as estimated so far.
typedef struct {
    bool limits_work; // also against the bodies that the world has; if not, only the overlaps within each spawn count
    double bodies, pairs;
    double work; // in the units of carom_work_budget
} Crowding;

// `trial` is the world of the spawn's rehearsal, and `entities` are its things there.
bool check_crowding(Crowding *crowding, const carom_world *world, carom_world *trial, const EntityList *entities,
                    carom_error *error);
