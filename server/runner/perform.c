#include "server/runner/perform.h"

#include <assert.h>

#include "server/base/clock.h"
#include "server/base/thread_clock.h"

// Seconds after which a work item takes no further request, so that a tick can run.
static const double TIME_SLICE = 0.004;

// Each of the first TICKS_SHOWN ticks of a `step` gets a work item, and so a frame. After those, a work item steps for
// STEPPING_SLICE seconds.
enum { TICKS_SHOWN = 120 };
static const double STEPPING_SLICE = 0.016;

// An operation whose input was dropped is never read, and changes nothing.
static bool request_changes_world(const Request *request)
{
    return (request->kind != REQUEST_OPERATION || request->operation) && request_may_change_world(request);
}

static Simulation *simulation_of(const WorldRunner *runner)
{
    return history_simulation(runner->history);
}

// The id that the sender goes by in the world.
static uint32_t client_of(const Request *request)
{
    return request->login && request->login->client ? request->login->client : request->sender.client;
}

static bool is_held_to_rates(const WorldRunner *runner, const Request *request)
{
    return request->sender.role == ROLE_PLAY && simulation_player_settings(simulation_of(runner))->is_game;
}

static bool check_rates(WorldRunner *runner, Request *request)
{
    if (!is_held_to_rates(runner, request))
        return true;
    operation_prepare(request->operation, simulation_of(runner));
    return operation_error(request->operation)->code ||
           player_rates_check(&runner->rates, simulation_player_settings(simulation_of(runner)),
                              request->login ? request->login->client : 0, request->operation, clock_now(),
                              &request->error);
}

static void finish_operation(WorldRunner *runner, Request *request)
{
    request_finish(request);
    if (request->error.code)
        return;
    if (is_held_to_rates(runner, request))
        player_rates_charge(&runner->rates, simulation_player_settings(simulation_of(runner)),
                            request->login ? request->login->client : 0, request->operation, clock_now());
    request->change = operation_connection_change(request->operation);
    if (request->change.points)
        feeds_point(&runner->broadcast.feeds, client_of(request),
                    request->change.pointer_shown ? &request->change.pointer : NULL);
    if (request_changes_world(request)) {
        runner->asleep = false;
        runner->broadcast.feeds.changed |= FEED_POINTERS;
    }
}

// Returns whether the operation is finished. If it changes the world, its reply must wait for the receipt.
static bool apply(WorldRunner *runner, Request *request)
{
    Receipt *receipt = request_changes_world(request) ? world_writer_begin(&runner->writer, runner->history) : NULL;
    uint64_t change_count = history_change_count(runner->history);
    bool finished = history_apply(runner->history, request->operation, runner->settings->jobs, &runner->outcome);
    if (history_change_count(runner->history) == change_count || receipt == request->receipt)
        return finished;
    if (request->first_receipt)
        receipt_release(request->receipt);
    else
        request->first_receipt = request->receipt;
    request->receipt = receipt_retain(receipt);
    return finished;
}

// Applies the operation, or one more tick of it.
static void advance(WorldRunner *runner, Request *request)
{
    bool finished = apply(runner, request);
    runner->unfinished_ticks = finished ? 0 : runner->unfinished_ticks + 1;
    runner->unfinished = finished ? NULL : request;
    if (finished)
        finish_operation(runner, request);
    else
        runner_note_motion(runner);
}

static void perform_operation(WorldRunner *runner, Request *request)
{
    if (request->generation && request->generation != runner->generation) {
        fail(&request->error, CAROM_ERROR_CONFLICT, "", "the world was replaced while this was being prepared");
    } else if (!request->generation && operation_is_slow(request->operation)) {
        request->state = REQUEST_SLOW;
    } else if (!check_rates(runner, request)) {
        request_finish(request);
    } else if (runner->unfinished) {
        // This comes between the ticks of another client's `step`. An admin's operation cuts that `step` short.
        apply(runner, request);
        finish_operation(runner, request);
        if (operation_role(request->operation) == ROLE_ADMIN)
            history_interrupt(runner->history);
    } else {
        advance(runner, request);
    }
}

static void perform_scene(WorldRunner *runner, Request *request)
{
    Writer out = {.format = request->reply_encoding};
    if (request->from_start)
        history_write_start(runner->history, &out);
    else
        simulation_write_scene_for(simulation_of(runner), (Actor){client_of(request), request->sender.role}, &out);
    request->reply = out.bytes;
    request_finish(request);
}

static void perform_history(WorldRunner *runner, Request *request)
{
    history_write_replay(runner->history, &request->reply);
    request_finish(request);
}

static void perform_tree(WorldRunner *runner, Request *request)
{
    Sight sight = sight_of(simulation_of(runner), (Actor){client_of(request), request->sender.role});
    request->shape = tree_view_find(&sight, &request->tree, &request->error);
    if (request->shape)
        request->state = REQUEST_SLOW;
}

// With a store, a new world or a deletion takes effect only once it is stored.
static void replace_world(WorldRunner *runner, Request *request, History *history)
{
    if (runner->writer.store)
        request->receipt = receipt_retain(world_writer_replace(&runner->writer, runner->history, history));
    else
        runner_replace(runner, history);
    request_finish(request);
}

static void perform_replace(WorldRunner *runner, Request *request)
{
    if (request->only_creates && runner->history) {
        fail(&request->error, CAROM_ERROR_CONFLICT, "", "there is a world \"%s\" already; choose another name",
             runner->name);
        return;
    }
    request->created = !runner->history;
    Writer out = {.format = request->reply_encoding};
    write_heading(&out, "ok", request->scene);
    write_end(&out);
    request->reply = out.bytes;
    replace_world(runner, request, history_create(request->scene, runner->settings->options->rewind_memory));
    request->scene = NULL;
}

static void perform_delete(WorldRunner *runner, Request *request)
{
    replace_world(runner, request, NULL);
}

static void perform_login(WorldRunner *runner, Request *request)
{
    Login *login = request->login;
    const PlayerTable *players = simulation_players(simulation_of(runner));
    const Player *player = players_find(players, login->identity.name);
    if (login->stay && (!player || player->id != login->stay)) {
        fail(&request->error, CAROM_ERROR_UNAUTHORIZED, "", "the ticket has expired, and its player has left");
        return;
    }
    login->client = history_connect(runner->history, request->sender.client, &login->identity, login->joining,
                                    &runner->outcome, &request->error);
    if (login->client && players_find_id(players, login->client)) {
        runner->asleep = false; // the rules may have done anything
        runner_note_motion(runner);
    }
    request_finish(request);
}

static void perform_leave(WorldRunner *runner, Request *request)
{
    history_leave(runner->history, request->sender.client, &runner->outcome);
    feeds_point(&runner->broadcast.feeds, client_of(request), NULL);
    runner->asleep = false;
    request_finish(request);
}

// Each one finishes its request, sets its error, marks it as slow, or makes it the runner's unfinished one.
static void (*const performers[])(WorldRunner *runner, Request *request) = {
    [REQUEST_OPERATION] = perform_operation, [REQUEST_SCENE] = perform_scene,     [REQUEST_HISTORY] = perform_history,
    [REQUEST_TREE] = perform_tree,           [REQUEST_REPLACE] = perform_replace, [REQUEST_DELETE] = perform_delete,
    [REQUEST_LOGIN] = perform_login,         [REQUEST_LEAVE] = perform_leave,
};

// Every request waits for a `rewind`, and for a replacement that is being stored. A replacement or a deletion cuts an
// unfinished operation short, and waits for its end.
static bool must_wait(WorldRunner *runner, const Request *request)
{
    if (runner->writer.replacement)
        return !request->error.code;
    if (!runner->unfinished || request->error.code)
        return false;
    bool ends_world = request->kind == REQUEST_REPLACE || request->kind == REQUEST_DELETE;
    if (ends_world)
        history_interrupt(runner->history);
    return ends_world || history_is_rewinding(runner->history);
}

// A stored world that cannot be opened can only be deleted.
static void check_world(const WorldRunner *runner, Request *request)
{
    if (runner->open_error.code && request->kind != REQUEST_DELETE)
        request->error = runner->open_error;
    else if (!runner->open_error.code && !runner->history && request->kind != REQUEST_REPLACE)
        fail(&request->error, CAROM_ERROR_NOT_FOUND, "", "there is no world \"%s\"", runner->name);
}

static void perform(WorldRunner *runner, Request *request)
{
    request_read(request);
    if (request->login && request->login->refusal.code && request->state != REQUEST_DONE)
        request->error = request->login->refusal;
    if (request->state == REQUEST_DONE || must_wait(runner, request))
        return;
    if (!request->error.code && request_changes_world(request))
        world_writer_check(&runner->writer, &request->error);
    if (!request->error.code)
        check_world(runner, request);
    if (!request->error.code)
        performers[request->kind](runner, request);
    if (request->login && request->kind == REQUEST_LOGIN)
        request->login->refusal = request->error;
    if (request->error.code && request->state != REQUEST_DONE)
        request_finish(request);
}

// The bytes of the notices from index `first` on.
static size_t notice_size(const Outcome *outcome, size_t first)
{
    size_t size = 0;
    for (size_t i = first; i < outcome->notices.count; i++)
        size += outcome->notices.items[i].message.count;
    return size;
}

// The loop charges only after the work item, so a request's credit is stale by at most the bulk that the work item has
// `spent`. A request that might have none left stays for the next work item.
static void perform_on_credit(WorldRunner *runner, Request *request, double spent)
{
    if (!request_is_moot(request))
        request_read(request);
    if (request_is_moot(request)) {
        request->state = REQUEST_DONE;
        return;
    }
    if (request->bulk_credit > 0 && request->bulk_credit <= spent && request_needs_credit(request))
        return;
    size_t notice_count = runner->outcome.notices.count;
    request_admit(request);
    perform(runner, request);
    if (request->state == REQUEST_DONE)
        request->bulk = request_bulk(request, notice_size(&runner->outcome, notice_count));
}

static void continue_unfinished(WorldRunner *runner, double deadline)
{
    while (runner->unfinished && clock_now() < deadline) {
        advance(runner, runner->unfinished);
        if (runner->unfinished_ticks < TICKS_SHOWN && !history_is_rewinding(runner->history))
            return;
    }
}

void perform_requests(WorldRunner *runner, WorkItem *work)
{
    double start = clock_now();
    Request *resumed = runner->unfinished;
    assert(!resumed || (runner->history && resumed->state == REQUEST_READY));
    if (resumed && work->interrupt)
        history_interrupt(runner->history);

    uint32_t stopped = 0; // the client whose further requests wait for the next work item
    bool changed = resumed;
    double spent = 0, used_at = thread_clock_now();
    for (size_t i = 0; i < work->requests.count && (i == 0 || clock_now() < start + TIME_SLICE); i++) {
        Request *request = work->requests.items[i];
        assert(request->state != REQUEST_SLOW && request->sender.client != 0);
        if (request->sender.client == stopped)
            continue;
        if (request != resumed)
            perform_on_credit(runner, request, spent);
        double now = thread_clock_now();
        request->world_seconds += now - used_at;
        used_at = now;
        spent += request->bulk;
        changed |= request->kind == REQUEST_LEAVE || request_changes_world(request);
        // A subscription takes effect on the loop thread, and must do so before the client's next request makes events.
        if (request->state != REQUEST_DONE || request->change.subscribes)
            stopped = request->sender.client;
    }
    work->request_seconds = clock_now() - start;
    if (resumed)
        continue_unfinished(runner, clock_now() + STEPPING_SLICE);
    if (changed && runner->history)
        runner_note_motion(runner);
}
