// A world's limits, as checkpoints and journals store them.
#pragma once

#include "simulation/scene/keys.h"
#include "simulation/scene/limits.h"

extern const Schema limits_schema; // WorldLimits
