// Which soft bodies are in which sensors. A soft body has no persistent contacts, so each tick finds the pairs afresh,
// and the difference from the last tick's makes the events. A body that crosses a sensor within one tick is missed.
#pragma once

#include "dynamics/events/events.h"
#include "query/query.h"

// Scratch. A zeroed one is ready.
typedef struct {
    KeyArray sensors; // near one soft body, as id and slot
    KeyArray inside;
} SoftSensing;

// Updates the state's `sensed`, and adds an `enter` or `exit` event for each change.
void sense_soft_bodies(SoftSensing *sensing, const QueryScene *scene, SoftState *state, EventLog *log);
void soft_sensing_free(SoftSensing *sensing);
