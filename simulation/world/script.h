// Runs a scene's script. What is due follows from the tick alone, so a saved or rewound world needs nothing more.
#pragma once

#include "simulation/state/state.h"

void script_run(Simulation *simulation, Outcome *outcome);

// Applies each entry once, in order of time, with no steps between, to find what it will refuse. It spoils the world.
bool script_rehearse(Simulation *simulation, carom_error *error);

// The first tick from now on before whose step it has something to do; UINT64_MAX for none.
uint64_t script_next_tick(const Simulation *simulation);
