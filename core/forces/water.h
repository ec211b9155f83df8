// Buoyancy and drag: what all the water that a body is in does to it in one tick.
#pragma once

#include "dynamics/graph/graph.h"

typedef struct {
    bool is_wet;
    Dvec3 force, torque; // about the centre of mass
    // At least 1. The forces are held through a tick, which would overshoot on a body that is light for its size. Its
    // mass and inertia are multiplied by this meanwhile, as the water that it must shift would add to them.
    double mass_factor;
} WaterLoad;

// For a dynamic body. It writes nothing, and of other bodies reads only water.
WaterLoad water_load(const BodyGraph *graph, uint32_t body, const TickSettings *tick);
