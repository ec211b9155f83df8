// A world's state: everything that the next step depends on. The rest of a world is derived from it, or is scratch.
#pragma once

#include "base/id_map.h"
#include "dynamics/events/events.h"
#include "dynamics/grabs/grabs.h"
#include "soft/state/state.h"
#include "vehicle/wheels.h"

// The settings and the clock, free of padding like all state.
typedef struct {
    Dvec3 gravity, wind, bounds[2];
    double rate, bounce_threshold, time_offset, last_rate;
    uint64_t budget, tick;
    uint32_t substeps, sleep, integrator, max_bodies;
} WorldSettings;

// It points at the parts, which the world owns.
typedef struct {
    WorldSettings *settings;
    IdMap *ids;
    BodySet *bodies;
    ContactSet *contacts;
    JointSet *joints;
    GrabArray *grabs;
    SoftState *soft;
    EventLog *events;
    WheelArray *wheels;
} WorldState;
