// Finds the ground under a wheel.
#pragma once

#include "dynamics/graph/graph.h"
#include "vehicle/rig.h"

// The ground that the wheel stands on, or may reach within `duration`. Threads may call it at once.
WheelGround cast_wheel(const BodyGraph *graph, uint32_t body, const WheelRig *rig, float duration);
