// The forecast of a body's motion over the coming tick, which sizes its fat box and its speculative contacts.
#pragma once

#include "dynamics/bodies/bodies.h"
#include "dynamics/bodies/tick.h"

// Sets the `ahead` members of the body's BodyTravel.
void forecast_travel(BodySet *bodies, uint32_t body, const TickSettings *tick);
