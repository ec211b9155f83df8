#include "server/runner/request.h"

#include <assert.h>
#include <math.h>

#include "carom/shape.h"
#include "server/base/thread_clock.h"
#include "server/import/child.h"

void request_destroy(Request *request)
{
    operation_destroy(request->operation);
    if (request->scene)
        simulation_destroy(request->scene);
    if (request->shape)
        carom_shape_release(request->shape);
    array_free(&request->input);
    array_free(&request->reply);
    receipt_release(request->receipt);
    receipt_release(request->first_receipt);
    free(request);
}

// Even a refused operation is read if it can be, as the reply needs its `seq`.
void request_read(Request *request)
{
    if (request->kind != REQUEST_OPERATION || request->operation || request->input_dropped)
        return;
    request->operation = operation_read(request->input.count ? request->input.items : (const void *)"",
                                        request->input.count, request->input_encoding, request->sender);
    array_free(&request->input);
}

bool request_may_change_world(const Request *request)
{
    if (request->operation && operation_is_input(request->operation))
        return false;
    if (request->kind == REQUEST_OPERATION)
        return (request->operation ? operation_role(request->operation) : request->sender.role) > ROLE_VIEW;
    return request->kind == REQUEST_REPLACE || request->kind == REQUEST_DELETE;
}

bool request_is_moot(const Request *request)
{
    return request->abandoned && request->kind != REQUEST_LOGIN && request->kind != REQUEST_LEAVE &&
           !request_may_change_world(request);
}

bool request_needs_credit(const Request *request)
{
    const Operation *operation = request->operation;
    if (!operation || request->error.code || request->is_bulk)
        return false;
    return request->size > BULK_UNIT_SIZE || operation_cost(operation) > 1 || operation_is_slow(operation);
}

static void admit_bulk(Request *request)
{
    request->is_bulk = request->bulk_credit > 0;
    if (!request->is_bulk)
        fail(&request->error, CAROM_ERROR_RATE_LIMITED, "",
             "over the limit on batches, meshes and other large operations (--max-operations-per-second); "
             "try again in %.0f s",
             ceil(request->bulk_wait));
}

static void admit_spawn(Request *request)
{
    if (request->spawn_wait > 0 && request->operation && !request->error.code &&
        operation_adds_load(request->operation))
        fail(&request->error, CAROM_ERROR_RATE_LIMITED, "",
             "what this address has spawned makes steps too slow; try again in %.0f s", ceil(request->spawn_wait));
}

void request_admit(Request *request)
{
    admit_spawn(request);
    if (request_needs_credit(request))
        admit_bulk(request);
}

double request_bulk(const Request *request, size_t broadcast_size)
{
    assert(request->state == REQUEST_DONE);
    if (!request->is_bulk)
        return 0;
    double work = fmin((double)operation_cost(request->operation) - 1, MAX_WORK_CHARGE);
    return work + fmax((double)request->size, (double)broadcast_size) / BULK_UNIT_SIZE;
}

void request_finish(Request *request)
{
    assert(request->state != REQUEST_SLOW);
    Writer out = {.format = request->reply_encoding};
    if (request->operation) {
        if (request->error.code)
            operation_fail(request->operation, &request->error);
        request->error = *operation_error(request->operation);
        operation_write_reply(request->operation, &out);
    } else if (request->error.code) {
        write_bare_error(&out, &request->error);
    }
    if (out.bytes.count) {
        array_free(&request->reply);
        request->reply = out.bytes;
    }
    request->state = REQUEST_DONE;
}

bool request_awaits_store(const Request *request, bool runner_is_idle)
{
    const Receipt *receipt = request->receipt;
    if (!receipt || (request->kind == REQUEST_OPERATION && receipt_is(receipt, RECEIPT_STORED)))
        return false;
    return !runner_is_idle || !receipt->is_settled;
}

// A `step` whose first ticks are stored has been cut short, which is no error.
void request_apply_receipt(Request *request)
{
    if (!receipt_is(request->receipt, RECEIPT_REJECTED))
        return;
    if (receipt_is(request->first_receipt, RECEIPT_STORED))
        history_write_clock_reply(request->operation, request->receipt->tick);
    else
        request->error = request->receipt->error;
    request_finish(request);
}

static void prepare_tree(Request *request)
{
    Writer out = {.format = request->reply_encoding};
    tree_view_write(request->shape, &request->tree, &out, &request->error);
    request->reply = out.bytes;
    request_finish(request);
}

static void prepare(Request *request, Simulation *simulation, const SimulationOptions *options)
{
    request_read(request);
    admit_spawn(request);
    if (request->operation && !request->is_bulk && !request->error.code)
        admit_bulk(request);
    if (request->error.code || request_is_moot(request))
        return;
    if (request->kind == REQUEST_TREE)
        prepare_tree(request);
    else if (request->kind == REQUEST_REPLACE)
        request->scene = simulation_load(request->input.count ? request->input.items : (const void *)"",
                                         request->input.count, request->input_encoding, options, &request->error);
    else if (simulation)
        operation_prepare_until(request->operation, simulation, &request->cancelled);
    if (atomic_load(&request->cancelled) && request->operation &&
        operation_error(request->operation)->code == CAROM_ERROR_LIMIT)
        fail(&request->error, CAROM_ERROR_UNAVAILABLE, "",
             "took the server too long to prepare; simplify it, or try again");
    array_free(&request->input);
}

void request_prepare(Request *request, Simulation *simulation, const SimulationOptions *options)
{
    assert(request->state == REQUEST_SLOW && !request->error.code);
    double start = thread_clock_now() + child_seconds();
    request->state = REQUEST_READY;
    prepare(request, simulation, options);
    request->preparation_seconds = thread_clock_now() + child_seconds() - start;
}
