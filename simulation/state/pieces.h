// The entities of the pieces that a body shatters into.
#pragma once

#include "simulation/state/state.h"

// Enters a piece that the physics has made of the body `parent`, which must not have been forgotten yet. It takes its
// parent's label, but not its name. Does nothing if the physics has removed the piece already.
void add_piece(Simulation *simulation, carom_id parent, carom_id piece);
