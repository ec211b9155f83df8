// An operation's life: read, prepare, apply, reply. Once refused it skips the steps that are left, so a caller need
// check nothing until it writes the reply.
#pragma once

#include "protocol/state/access.h"
#include "protocol/state/holds.h"
#include "protocol/state/outcome.h"

typedef struct operation operation;

// Parses a message, in time linear in its size, and checks its `op` against the role. Never NULL.
operation *operation_read(const void *bytes, size_t size, encoding format, actor sender);
void operation_destroy(operation *request);

// The role that it needs: for a batch the highest, and for a refused one the lowest.
role operation_role(const operation *request);

// Whether it has meshes, soft bodies or shapes beyond the primitives, which may take seconds to prepare.
bool operation_is_slow(const operation *request);

// Validates it, and makes its meshes, shapes and soft models. Any thread may do this while the world steps. It sees the
// meshes that the world has now, so prepare a client's next operation only once a slow one has been applied.
void operation_prepare(operation *request, simulation *world);

// Applies it whole or not at all, and prepares it first if need be. `step` and `rewind` need a history.
void operation_apply(operation *request, simulation *world, outcome *result);

// Refuses it for a reason of the host's, even after it was applied.
void operation_refuse(operation *request, const problem *why);

// Its code is PROBLEM_NONE unless the operation was refused.
const problem *operation_problem(const operation *request);

// What an accepted operation, or those of a batch, ask of the connection and not of the world.
typedef struct {
    bool subscribes;
    uint32_t subscription;
    bool points, pointer_shown;
    carom_vector pointer;
} connection_change;

connection_change operation_connection_change(const operation *request);

// The whole `ok` or `error` message.
void operation_write_reply(const operation *request, writer *out);

// An `error` message that answers no operation in particular.
void write_problem(writer *out, const problem *why);
