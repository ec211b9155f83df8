// A simulation with its past: snapshots, and a journal of all that changed it. A host changes its world only through
// these calls, so that the world can be rewound, replayed and stored. One thread at a time may use it.
#pragma once

#include "simulation/operations/operation.h"
#include "simulation/world/simulation.h"

typedef struct History History;

// Takes the simulation over. `memory_cap` bounds the bytes of snapshots and journal.
History *history_create(Simulation *simulation, size_t memory_cap);
void history_destroy(History *history);

// For reading and for `operation_prepare`. It is the same for the history's whole life.
Simulation *history_simulation(const History *history);

// Applies an operation, and returns whether it is finished. A `step` or `rewind` does one tick a call: call again with
// the same operation until it is. Other operations may come between the ticks of a step, but not of a rewind.
bool history_apply(History *history, Operation *operation, carom_jobs *jobs, Outcome *outcome);

// Grows with each call of `history_apply` that changes the world.
uint64_t history_change_count(const History *history);

// Whether a `step` or a `rewind` is under way.
bool history_is_busy(const History *history);

// Gives a `step` or a `rewind` the reply that it has ended at that tick.
void history_write_clock_reply(Operation *operation, uint64_t tick);

// Cuts an unfinished `step` short; the next `history_apply` finishes it. A rewind goes on to its end.
void history_interrupt(History *history);

// Whether a rewind is under way, during which the world's state must not be shown.
bool history_is_rewinding(const History *history);

// It fails only for lack of memory, and the world must then be destroyed.
bool history_step(History *history, carom_jobs *jobs, Outcome *outcome);

// Runs the hooks that are due between ticks, such as `on_start`. Operations and steps do so themselves.
// Returns whether they changed the world.
bool history_run_rules(History *history, Outcome *outcome);

// Call it for every connection that sent an operation, or was connected. It may come between the calls of an unfinished
// one.
void history_leave(History *history, uint32_t connection, Outcome *outcome);

// The bounding-volume tests that a tick may spend, from now on. A reset or a rewind keeps it.
void history_set_budget(History *history, uint64_t budget);

// The ticks that `rewind` can reach. The newest is ahead of the clock only while someone scrubs.
uint64_t history_oldest_tick(const History *history);
uint64_t history_newest_tick(const History *history);

// The world as a scene, as it was when its first kept tick began. No rewind may be under way.
void history_write_start(History *history, Writer *out);

// The whole history as one file for `carom replay`. No rewind may be under way.
void history_write_replay(History *history, Buffer *file);
