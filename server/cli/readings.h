// Reads quantities of a world by their names, such as `energy` or `ball.position.y`.
//
// A name is that of one of the world's own quantities, or a thing's name or id and then a path into what `get` gives
// for it. So whatever `get` reports can be read.
#pragma once

#include "protocol/encoding/value.h"
#include "simulation/world/simulation.h"

typedef struct {
    carom_id id;
    bool with_lists; // of its contacts and joints
    const Value *keys;
} ThingReading;

// The readings of one tick. Start with `Readings readings = {.simulation = …}`, and free them before it changes.
typedef struct {
    Simulation *simulation;
    Arena memory;
    const Value *world;
    ARRAY(ThingReading) things;
} Readings;

// Returns a number, a boolean or a string, or NULL with the error filled in. Its code is CAROM_ERROR_NOT_FOUND if a
// later tick may have the quantity, and otherwise CAROM_ERROR_INVALID.
const Value *readings_find(Readings *readings, const char *name, carom_error *error);

void readings_free(Readings *readings);
