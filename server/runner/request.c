#include "server/runner/request.h"

#include "carom/shape.h"

void request_destroy(Request *request)
{
    operation_destroy(request->operation);
    if (request->scene)
        simulation_destroy(request->scene);
    if (request->shape)
        carom_shape_release(request->shape);
    array_free(&request->input);
    array_free(&request->reply);
    free(request);
}

// Even a refused operation is read if it can be, as the reply needs its `seq`.
void request_read(Request *request)
{
    if (request->kind != REQUEST_OPERATION || request->operation || request->unread)
        return;
    request->operation = operation_read(request->input.count ? request->input.items : (const void *)"",
                                        request->input.count, request->input_format, request->sender);
    array_free(&request->input);
}

void request_finish(Request *request)
{
    Writer out = {.format = request->reply_format};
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

static void prepare_tree(Request *request)
{
    Writer out = {.format = request->reply_format};
    tree_view_write(request->shape, &request->tree, &out, &request->error);
    request->reply = out.bytes;
    request_finish(request);
}

void request_prepare(Request *request, Simulation *simulation, const SimulationOptions *options)
{
    request->state = REQUEST_READY;
    request_read(request);
    if (request->error.code)
        return;
    if (request->kind == REQUEST_TREE)
        prepare_tree(request);
    else if (request->kind == REQUEST_REPLACE)
        request->scene = simulation_load(request->input.count ? request->input.items : (const void *)"",
                                         request->input.count, request->input_format, options, &request->error);
    else if (simulation)
        operation_prepare(request->operation, simulation);
    array_free(&request->input);
}
