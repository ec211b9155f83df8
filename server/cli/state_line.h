// The line of JSON that `run` and `replay` print for a world.
#pragma once

#include "simulation/world/simulation.h"

// Opens the line's map and writes the state, and the events and replies in `outcome`.
void state_line_begin(Writer *writer, const Simulation *simulation, const Outcome *outcome, bool with_events);

// Closes the map and prints the line. Returns false if standard output takes no more.
bool state_line_print(Writer *writer);
