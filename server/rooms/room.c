#include "server/rooms/room.h"

#include <math.h>
#include <stdio.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/rooms/client.h"
#include "server/rooms/intake.h"
#include "server/rooms/viewers.h"

static const double LINGER = 30;         // s that a built-in world runs on for a client that has no stream
static const double LONGEST_SLEEP = 1;   // s
static const double LONGEST_HOLD = 0.03; // s that packets wait for others to join them
static const double BRIEF_WORK = 0.0005; // s, below which the next is likely to be brief too

// The most of a running world's time that goes to requests, and to the hellos and key frames of viewers that join.
static const double REQUEST_SHARE = 0.4, WELCOME_SHARE = 0.2;

static void schedule(Room *room);

static void on_timer(uv_timer_t *timer)
{
    schedule(timer->data);
}

void room_wake(Room *room)
{
    if (!room->working)
        uv_timer_start(&room->timer, on_timer, 0, 0);
}

void room_linger(Room *room)
{
    room->runs_until = clock_now() + LINGER;
}

bool room_has_world(const Room *room)
{
    return room->loaded || room->unopened || room->open_error.code;
}

uint64_t room_tick(const Room *room)
{
    return room->status.tick + (room->asleep ? tick_clock_owed(&room->tick_clock, clock_now()) : 0);
}

static void read_stage(Room *room)
{
    const WorldRunner *runner = &room->world;
    room->loaded = runner->history;
    room->unopened = runner->first_scene;
    room->open_error = runner->open_error;
    room->built_in &= !runner->was_replaced;
    room->asleep = runner->asleep;
    room->budget = runner->governor.budget;
    if (runner->history)
        room->status = simulation_get_status(history_simulation(runner->history));
    if (runner->history && room->generation != runner->generation) {
        const Buffer *data = simulation_data(history_simulation(runner->history));
        room->data.count = 0;
        buffer_append(&room->data, data->items, data->count);
    }
    room->generation = runner->generation;
}

// A client's replies go in order, so one that waits holds up the rest of that client's, and no others. A server that is
// stopping does not wait on behalf of a client that has gone.
void room_send_replies(Room *room)
{
    for (size_t count = room->replies.count; count > 0; count--) {
        Request *request = room->replies.first;
        Client *client = request->owner;
        queue_drop_first(&room->replies);
        bool unheard = room->host->stopped && !client->answer;
        client->awaits_store |= !unheard && request_awaits_store(request, !room->working);
        if (client->awaits_store) {
            queue_push(&room->replies, request);
            continue;
        }
        if (!unheard)
            request_apply_receipt(request);
        client_answer(request);
    }
    Request *waiting = room->replies.first;
    for (size_t i = 0; i < room->replies.count; i++, waiting = waiting->next)
        waiting->owner->awaits_store = false;
}

void room_follow_store(Room *room)
{
    room_send_replies(room);
    if (!room->working && world_writer_has_news(&room->world.writer))
        room_wake(room);
}

static void update_clock(Room *room, double now)
{
    bool resting = room->built_in && room->client_count == 0 && now > room->runs_until;
    bool running = room->loaded && !room->status.paused && !room->world.unfinished && !resting;
    tick_clock_set_rate(&room->tick_clock, running ? room->status.rate : 0, now);

    bool overloaded = now < room->tick_clock.overloaded_until;
    if (overloaded != room->overloaded)
        log_line(overloaded ? LOG_WARN : LOG_INFO, "world %s: %s", room->name,
                 overloaded ? "overloaded, so its time runs slow" : "no longer overloaded");
    room->overloaded = overloaded;
}

static void free_room(uv_handle_t *timer)
{
    Room *room = timer->data;
    world_writer_free(&room->world.writer);
    array_free(&room->work.requests);
    array_free(&room->data);
    array_free(&room->waiting);
    array_free(&room->viewers);
    free(room);
}

static void do_work(void *context)
{
    Room *room = context;
    double start = clock_now();
    runner_perform(&room->world, &room->work);
    room->work.seconds = clock_now() - start;
}

// The next turn computes while this one's packets are written. If it is the writing that holds the world up, the
// packets of several turns go in one write.
static void flush(Room *room, double work_seconds, double now)
{
    if (room->working && room->flush_seconds > work_seconds && now < room->flushed_at + LONGEST_HOLD)
        return;
    viewers_flush(room, now);
    room->flushed_at = clock_now();
    room->flush_seconds = room->flushed_at - now;
}

static void finish_work(void *context)
{
    Room *room = context;
    WorkItem *work = &room->work;
    double now = clock_now();
    bool was_awake = !room->asleep;
    read_stage(room);
    room->publish_at = fmin(room->publish_at, work->publish_at);
    room->counters.ticks += work->ticks;
    room->counters.step_seconds += work->step_seconds;
    tick_clock_advance(&room->tick_clock, work->ticks, was_awake && work->ticks, now);
    if (work->batch.welcome_seconds > 0)
        time_share_spend(&room->welcome_share, WELCOME_SHARE, work->batch.welcome_seconds, now);
    if (work->kind == WORK_REQUESTS && !room->status.paused)
        time_share_spend(&room->request_share, REQUEST_SHARE, work->request_seconds, now);
    if (work->kind == WORK_REQUESTS)
        intake_collect(room, now);

    viewers_deliver(room, &work->batch, now);
    output_batch_clear(&work->batch);
    room->working = false;
    room_send_replies(room);
    double work_seconds = work->step_seconds + work->request_seconds;
    schedule(room);
    flush(room, work_seconds, now);
}

// Whether a whole period has passed since the next tick was due.
static bool is_behind(const Room *room, double now)
{
    return !room->asleep && tick_clock_owed(&room->tick_clock, now) > 1;
}

static void start_work(Room *room, WorkKind kind, uint64_t ticks, double now)
{
    WorkItem *work = &room->work;
    room->job.brief = work->seconds < BRIEF_WORK;
    work->kind = kind;
    work->ticks = ticks;
    work->step_seconds = work->request_seconds = 0;
    work->preparing = room->preparing > 0;
    work->overloaded = room->overloaded;
    double welcome_at = time_share_ready_at(&room->welcome_share, is_behind(room, now));
    room->publish_at = viewers_order(room, &work->batch, welcome_at, now);
    if (kind != WORK_REQUESTS)
        work->requests.count = 0;
    room->working = true;
    uv_timer_stop(&room->timer);
    workers_submit(room->host->runners, &room->job);
}

static double next_tick_at(const Room *room)
{
    if (!room->asleep)
        return tick_clock_due_at(&room->tick_clock, 0);
    uint64_t next = room->status.next_script_tick, tick = room->status.tick;
    return fmin(tick_clock_due_at(&room->tick_clock, next > tick ? next - tick : 0),
                tick_clock_due_at(&room->tick_clock, 0) + LONGEST_SLEEP);
}

static void sleep_until(Room *room, double wake_at, double now)
{
    if (isinf(wake_at)) {
        uv_timer_stop(&room->timer);
        return;
    }
    uv_update_time(room->host->loop);
    uv_timer_start(&room->timer, on_timer, (uint64_t)ceil(1000 * (wake_at - now)), 0);
}

static void close_room(Room *room)
{
    if (room->world.history || room->world.retired.count) {
        start_work(room, WORK_CLOSE, 0, clock_now());
        return;
    }
    uv_close((uv_handle_t *)&room->timer, free_room);
    host_remove(room->host, room);
}

// A turn has ticks or requests, never both. When both wait they alternate, so that neither starves.
static void schedule(Room *room)
{
    if (room->working)
        return;
    if (room->host->stopped)
        room_send_replies(room);
    if (room->client_count == 0 && (room->host->stopped || !room_has_world(room))) {
        close_room(room);
        return;
    }
    double now = clock_now();
    if (world_writer_is_waiting(&room->world.writer))
        return;
    update_clock(room, now);
    uint64_t owed = tick_clock_owed(&room->tick_clock, now);
    double requests_at = intake_gather(room, now);
    if (room->work.requests.count > 0)
        requests_at = room->world.unfinished ? now : time_share_ready_at(&room->request_share, is_behind(room, now));
    bool requests_due = now >= requests_at;
    bool ticks_first = owed > 0 && (room->work.kind == WORK_REQUESTS || (room->asleep && owed > 1));
    double wake_at = world_writer_has_news(&room->world.writer) ? now : fmin(next_tick_at(room), room->publish_at);

    if (requests_due && !ticks_first)
        start_work(room, WORK_REQUESTS, 0, now);
    else if (requests_due || now >= wake_at)
        start_work(room, WORK_TICKS, owed, now);
    else
        sleep_until(room, fmin(wake_at, requests_at), now);
}

Room *room_create(Host *host, const char *name)
{
    Room *room = heap_new(Room, 1);
    room->host = host;
    room->publish_at = INFINITY;
    (void)snprintf(room->name, sizeof room->name, "%s", name);
    runner_init(&room->world, &host->setting, room->name);
    room->job = (Task){.work = do_work, .finish = finish_work, .context = room};
    uv_timer_init(host->loop, &room->timer);
    room->timer.data = room;
    room_wake(room);
    return room;
}

void room_open(Room *room, History *history)
{
    runner_install(&room->world, history);
    read_stage(room);
}

void room_open_failed(Room *room, const carom_error *error)
{
    room->world.open_error = *error;
    read_stage(room);
}

void room_open_lazily(Room *room, const uint8_t *scene, size_t size)
{
    room->world.first_scene = scene;
    room->world.first_scene_size = size;
    read_stage(room);
}
