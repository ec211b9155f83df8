#include "server/stage/perform.h"

#include "server/base/clock.h"
#include "server/base/log.h"

// Seconds after which a turn takes no further request, and gives way to the tick.
static const double TIME_SLICE = 0.004;

// A `step` shows this many ticks one by one, and then only the last of each slice of time.
enum { TICKS_SHOWN = 120 };
static const double STEPPING_SLICE = 0.016;

bool request_changes_world(const request *job)
{
    if (job->kind == REQUEST_OPERATION)
        return job->operation && operation_role(job->operation) > ROLE_VIEW;
    return job->kind == REQUEST_REPLACE || job->kind == REQUEST_DELETE;
}

static simulation *simulation_of(const stage *world)
{
    return history_simulation(world->past);
}

static void finish_operation(stage *world, request *job)
{
    request_finish(job);
    if (job->why.code)
        return;
    job->change = operation_connection_change(job->operation);
    if (job->change.points)
        feeds_point(&world->cast.feeds, job->sender.client, job->change.pointer_shown ? &job->change.pointer : NULL);
    if (request_changes_world(job)) {
        world->asleep = false;
        world->cast.feeds.changed |= FEED_POINTERS;
    }
}

// Applies the operation, or one more tick of it.
static void advance(stage *world, request *job)
{
    bool finished = history_apply(world->past, job->operation, world->setting->jobs, &world->result);
    world->unfinished_ticks = finished ? 0 : world->unfinished_ticks + 1;
    world->unfinished = finished ? NULL : job;
    if (finished)
        finish_operation(world, job);
    else
        stage_note_motion(world);
}

static void perform_operation(stage *world, request *job)
{
    if (job->generation && job->generation != world->generation) {
        refuse(&job->why, PROBLEM_CONFLICT, "", "the world was replaced while this was being prepared");
    } else if (!job->generation && operation_is_slow(job->operation)) {
        job->state = REQUEST_SLOW;
    } else if (world->unfinished) {
        // Between the ticks of another client's `step`, which an admin's operation cuts short.
        history_apply(world->past, job->operation, world->setting->jobs, &world->result);
        finish_operation(world, job);
        if (operation_role(job->operation) == ROLE_ADMIN)
            history_interrupt(world->past);
    } else {
        advance(world, job);
    }
}

static void perform_scene(stage *world, request *job)
{
    writer out = {.format = job->reply_format};
    simulation_write_scene(simulation_of(world), &out);
    job->reply = out.bytes;
    request_finish(job);
}

static void perform_history(stage *world, request *job)
{
    history_write_replay(world->past, &job->reply);
    request_finish(job);
}

static void perform_tree(stage *world, request *job)
{
    job->shape = tree_view_find(simulation_physics(simulation_of(world)), &job->tree, &job->why);
    if (job->shape)
        job->state = REQUEST_SLOW;
}

static void perform_replace(stage *world, request *job)
{
    job->created = !world->past;
    stage_install(world, history_create(job->scene, world->setting->options->rewind_memory));
    job->scene = NULL;
    log_line(LOG_INFO, "world %s: %s", world->name, job->created ? "created" : "replaced");
    writer out = {.format = job->reply_format};
    write_heading(&out, "ok", simulation_of(world));
    write_end(&out);
    job->reply = out.bytes;
    request_finish(job);
}

static void perform_delete(stage *world, request *job)
{
    stage_install(world, NULL);
    if (world->setting->disk)
        job->ticket = store_delete(world->setting->disk, world->name);
    log_line(LOG_INFO, "world %s: deleted", world->name);
    request_finish(job);
}

static void perform_leave(stage *world, request *job)
{
    history_leave(world->past, job->sender.client, &world->result);
    feeds_point(&world->cast.feeds, job->sender.client, NULL);
    world->asleep = false;
    request_finish(job);
}

// Each finishes its request, refuses it, finds it slow, or leaves it unfinished.
static void (*const performers[])(stage *world, request *job) = {
    [REQUEST_OPERATION] = perform_operation, [REQUEST_SCENE] = perform_scene,     [REQUEST_HISTORY] = perform_history,
    [REQUEST_TREE] = perform_tree,           [REQUEST_REPLACE] = perform_replace, [REQUEST_DELETE] = perform_delete,
    [REQUEST_LEAVE] = perform_leave,
};

// Nothing passes a `rewind`, and a world does not end in the middle of an operation.
static bool must_wait(stage *world, const request *job)
{
    if (!world->unfinished || job->why.code)
        return false;
    bool ends_world = job->kind == REQUEST_REPLACE || job->kind == REQUEST_DELETE;
    if (ends_world)
        history_interrupt(world->past);
    return ends_world || history_is_rewinding(world->past);
}

static void perform(stage *world, request *job)
{
    request_read(job);
    if (job->state == REQUEST_DONE || must_wait(world, job))
        return;
    store *disk = world->setting->disk;
    if (!job->why.code && disk && request_changes_world(job))
        store_is_failing(disk, &job->why);
    if (!job->why.code && !world->past && job->kind != REQUEST_REPLACE)
        refuse(&job->why, PROBLEM_NOT_FOUND, "", "there is no world \"%s\"", world->name);
    if (!job->why.code)
        performers[job->kind](world, job);
    if (job->why.code && job->state != REQUEST_DONE)
        request_finish(job);
}

static void continue_unfinished(stage *world, double deadline)
{
    while (world->unfinished && clock_now() < deadline) {
        advance(world, world->unfinished);
        if (world->unfinished_ticks < TICKS_SHOWN && !history_is_rewinding(world->past))
            return;
    }
}

void perform_requests(stage *world, turn *work)
{
    double start = clock_now();
    request *resumed = world->unfinished;
    if (resumed && work->interrupt)
        history_interrupt(world->past);

    uint32_t stopped = 0; // the client whose further requests wait for the next turn
    bool changed = resumed;
    for (size_t i = 0; i < work->requests.count && (i == 0 || clock_now() < start + TIME_SLICE); i++) {
        request *job = work->requests.items[i];
        if (job->sender.client == stopped)
            continue;
        if (job != resumed)
            perform(world, job);
        changed |= job->kind == REQUEST_LEAVE || request_changes_world(job);
        // The events of a later `step` must find the subscription in place.
        if (job->state != REQUEST_DONE || job->change.subscribes)
            stopped = job->sender.client;
    }
    work->request_seconds = clock_now() - start;
    if (resumed)
        continue_unfinished(world, clock_now() + STEPPING_SLICE);
    if (changed && world->past)
        stage_note_motion(world);
}
