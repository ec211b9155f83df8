// Runs a scene's script. What is due follows from the tick alone, so a saved or rewound world needs nothing more.
#pragma once

#include "simulation/state/state.h"

void script_run(Simulation *simulation, Outcome *outcome);

// Applies each entry once, in order of time, with no steps between, to find what it will refuse. The world is of no use
// afterwards.
bool script_rehearse(Simulation *simulation, carom_error *error);

// The next tick, from the present one on, at whose start an entry is due; UINT64_MAX if there is none.
uint64_t script_next_tick(const Simulation *simulation);
