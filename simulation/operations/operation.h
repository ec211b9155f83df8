// An operation is read, prepared, applied and answered. After an error the remaining calls do nothing, so a caller need
// check nothing until it writes the reply.
#pragma once

#include <stdatomic.h>

#include "simulation/state/access.h"
#include "simulation/state/holds.h"
#include "simulation/state/outcome.h"
#include "simulation/state/view.h"

typedef struct Operation Operation;

// Parses a message, in time and memory linear in its size, and checks its `op` against the role. Never NULL.
Operation *operation_read(const void *bytes, size_t size, Encoding format, Actor sender);

// The same for a tree of values, which it may change, and which must outlive it.
Operation *operation_from_value(Value *message, Actor sender);

// The same for a message in a journal. It was accepted once, so the rules for new input do not apply to it.
Operation *operation_read_stored(EncodedValue message, Actor sender);

void operation_destroy(Operation *operation);

// The role that it needs. A batch needs the highest of its operations', and a refused operation needs only `view`.
Role operation_role(const Operation *operation);

// Its cost so far in units of work, at least 1. A unit is about one `set`: a batch counts what it holds, a spawn what
// it makes, and a query the parts that it tests. After `operation_read` it is what the message asks for. Preparing and
// applying add what could not be known before, so it never falls.
uint64_t operation_cost(const Operation *operation);

// Whether it is an `input`, which is no change for a store to keep before it is answered. It may be asked once it is
// read.
bool operation_is_input(const Operation *operation);

// How often a prepared operation is, or as a batch holds, the one at that index of the table; and the name of that one.
size_t operation_count_of(const Operation *operation, size_t index);
const char *operation_name_at(size_t index);

// Whether it has meshes, soft bodies or shapes beyond the primitives, which may take seconds to prepare.
bool operation_is_slow(const Operation *operation);

// Whether it spawns something, or gives a body another shape.
bool operation_adds_load(const Operation *operation);

// Validates it, and makes its meshes, shapes and soft models. Any thread may do this while the world steps. It sees the
// meshes that the world has now, so prepare a client's next operation only once a slow one has been applied.
void operation_prepare(Operation *operation, Simulation *simulation);

// The same, but it soon gives up, with an error, once another thread sets `cancelled`.
void operation_prepare_until(Operation *operation, Simulation *simulation, const atomic_bool *cancelled);

// Applies it whole or not at all, and prepares it first if need be. `step` and `rewind` need a history.
void operation_apply(Operation *operation, Simulation *simulation, Outcome *outcome);

// Makes its reply an error of the host's. If it was applied, the host must undo it.
void operation_fail(Operation *operation, const carom_error *error);

// Its code is CAROM_OK unless the operation was refused.
const carom_error *operation_error(const Operation *operation);

// What an accepted operation, or those of a batch, ask of the connection and not of the world.
typedef struct {
    bool subscribes;
    uint32_t subscription;
    bool points, pointer_shown;
    carom_vector pointer;
    bool views;
    View view;
} ConnectionChange;

ConnectionChange operation_connection_change(const Operation *operation);

// The whole `ok` or `error` message.
void operation_write_reply(const Operation *operation, Writer *out);

// An `error` message that answers no operation in particular.
void write_bare_error(Writer *out, const carom_error *error);
