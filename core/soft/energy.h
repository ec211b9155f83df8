// The mechanical energy of soft bodies.
#pragma once

#include "carom/world.h"
#include "dynamics/bodies/bodies.h"
#include "soft/state/state.h"

// Adds that of one soft body. A fixed length does no work, so it holds none.
void add_soft_energy(const SoftView *view, const BodySet *bodies, Dvec3 gravity, carom_energy *energy);
