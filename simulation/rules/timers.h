// The rules' timers. They are entries of the runtime's table `timers`, by id, each with these keys.
#pragma once

#include "simulation/rules/hook.h"

#define TIMERS_KEY "timers"
#define TIMER_FUNCTION "call" // the name of a global function
#define TIMER_TIME "time"     // of the world when it first comes due
#define TIMER_PERIOD "every"  // in seconds; it has none if it runs once
#define TIMER_DATA "data"

// Runs those that are due at this tick, in the order in which they were set.
void timers_run(HookRound *round);

// The next tick, from the present one on, at which one is due; UINT64_MAX if there is none.
uint64_t timers_next_tick(const Simulation *simulation);
