// A simulation with its past: snapshots, and a journal of all that changed it. A host changes its world only through
// these calls, so that the world can be rewound, replayed and stored. One thread at a time may use it.
#pragma once

#include "protocol/operation/operation.h"
#include "protocol/simulation/simulation.h"

typedef struct history history;

// Takes the simulation over. `memory` caps the bytes of snapshots and journal.
history *history_create(simulation *world, size_t memory);
void history_destroy(history *past);

// For reading and for `operation_prepare`. It is the same for the history's whole life.
simulation *history_simulation(const history *past);

// Applies an operation, and returns whether it is finished. A `step` or `rewind` does one tick a call: call again with
// the same operation until it is. Other operations may come between the ticks of a step, but not of a rewind.
bool history_apply(history *past, operation *request, carom_jobs *jobs, outcome *result);

// Cuts an unfinished `step` short; the next `history_apply` finishes it. A rewind goes on to its end.
void history_interrupt(history *past);

// Whether a rewind is under way, so that the world's state is nothing to show.
bool history_is_rewinding(const history *past);

// It fails only for lack of memory, and the world must then be destroyed.
bool history_step(history *past, carom_jobs *jobs, outcome *result);

// Call it for every client that sent an operation. It may come between the calls of an unfinished one.
void history_leave(history *past, uint32_t client, outcome *result);

// The bounding-volume tests that a tick may spend, from now on. A reset or a rewind keeps it.
void history_set_budget(history *past, uint64_t budget);

// The ticks that `rewind` can reach. The newest is ahead of the clock only while someone scrubs.
uint64_t history_oldest_tick(const history *past);
uint64_t history_newest_tick(const history *past);

// The whole history as one file for `carom replay`.
void history_write_replay(history *past, buffer *file);
