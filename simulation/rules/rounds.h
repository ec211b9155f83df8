// When the hooks run. Each of these does nothing in a world whose rules do not run, and none belongs in a replay.
#pragma once

#include "simulation/rules/hook.h"

// Starts the rules if they are new, and runs the calls that are queued.
void rules_run_queue(Simulation *simulation, const RulesJournal *journal, Outcome *outcome);

// The same, then the timers and `on_tick`. The tick must have begun.
void rules_run_tick(Simulation *simulation, const RulesJournal *journal, Outcome *outcome);

// Runs `on_event` for the outcome's events from index `first` on.
void rules_run_events(Simulation *simulation, size_t first, const RulesJournal *journal, Outcome *outcome);

// The next tick, from the present one on, at whose start a hook is due; UINT64_MAX if there is none.
uint64_t rules_next_tick(const Simulation *simulation);
