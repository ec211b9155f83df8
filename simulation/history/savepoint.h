// Undoes changes that could not be stored. A savepoint copies no state: the history replays its journal to reach it.
#pragma once

#include "simulation/history/history.h"

// Marks the present. No rewind may be under way.
void history_add_savepoint(History *history);

// Whether an operation has changed the world since the newest savepoint.
bool history_changed_since_savepoint(const History *history);

void history_drop_newest_savepoint(History *history);
void history_drop_oldest_savepoints(History *history, uint32_t count);

// Takes the world and its history back to the oldest savepoint, and drops all savepoints. Clients that have left since
// stay gone. What `history_take_changes` gave since then counts as never given. The history must not be busy.
void history_roll_back(History *history, carom_jobs *jobs, Outcome *outcome);
