// Describes the things that enter a view. A moving view meets many bodies that differ only in where they are, and
// their descriptions would take more bytes than its frames.
#pragma once

#include "simulation/state/describe.h"

// As `write_selection`, in MessagePack, but bodies go in `copies`, where like ones share their keys, less velocities.
// The poses of those that can move are rounded, to less than the error of packed frames of that fineness.
void write_entrants(Simulation *simulation, const IdList *ids, unsigned fineness, SceneWriting *writing, Writer *out);
