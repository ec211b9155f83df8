#include "server/stage/request.h"

#include "carom/shape.h"

void request_destroy(request *job)
{
    operation_destroy(job->operation);
    if (job->scene)
        simulation_destroy(job->scene);
    if (job->shape)
        carom_shape_release(job->shape);
    list_free(&job->input);
    list_free(&job->reply);
    free(job);
}

// Even a refused operation is read if it can be, as the reply needs its `seq`.
void request_read(request *job)
{
    if (job->kind != REQUEST_OPERATION || job->operation || job->unread)
        return;
    job->operation = operation_read(job->input.count ? job->input.items : (const void *)"", job->input.count,
                                    job->input_format, job->sender);
    list_free(&job->input);
}

void request_finish(request *job)
{
    writer out = {.format = job->reply_format};
    if (job->operation) {
        if (job->why.code)
            operation_refuse(job->operation, &job->why);
        job->why = *operation_problem(job->operation);
        operation_write_reply(job->operation, &out);
    } else if (job->why.code) {
        write_problem(&out, &job->why);
    }
    if (out.bytes.count) {
        list_free(&job->reply);
        job->reply = out.bytes;
    }
    job->state = REQUEST_DONE;
}

static void prepare_tree(request *job)
{
    writer out = {.format = job->reply_format};
    tree_view_write(job->shape, &job->tree, &out, &job->why);
    job->reply = out.bytes;
    request_finish(job);
}

void request_prepare(request *job, simulation *world, const simulation_options *options)
{
    job->state = REQUEST_READY;
    request_read(job);
    if (job->why.code)
        return;
    if (job->kind == REQUEST_TREE)
        prepare_tree(job);
    else if (job->kind == REQUEST_REPLACE)
        job->scene = simulation_load(job->input.count ? job->input.items : (const void *)"", job->input.count,
                                     job->input_format, options, &job->why);
    else if (world)
        operation_prepare(job->operation, world);
    list_free(&job->input);
}
