#include "server/host/room.h"

#include <math.h>
#include <stdio.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/host/audience.h"
#include "server/host/client.h"
#include "server/host/intake.h"

static const double LINGER = 30;         // s that a built-in world runs on for a client that has no stream
static const double LONGEST_SLEEP = 1;   // s
static const double LONGEST_HOLD = 0.03; // s that packets wait for others to join them
static const double BRIEF_TURN = 0.0005; // s, below which the next is likely to be brief too

static void schedule(room *place);

static void on_timer(uv_timer_t *timer)
{
    schedule(timer->data);
}

void room_wake(room *place)
{
    if (!place->in_turn)
        uv_timer_start(&place->timer, on_timer, 0, 0);
}

void room_linger(room *place)
{
    place->runs_until = clock_now() + LINGER;
}

bool room_has_world(const room *place)
{
    return place->loaded || place->unopened;
}

uint64_t room_tick(const room *place)
{
    return place->status.tick + (place->asleep ? tick_clock_owed(&place->timing, clock_now()) : 0);
}

static void read_stage(room *place)
{
    const stage *world = &place->world;
    place->loaded = world->past;
    place->unopened = world->first_scene;
    place->asleep = world->asleep;
    place->budget = world->pace.budget;
    if (world->past)
        place->status = simulation_get_status(history_simulation(world->past));
    if (world->past && place->generation != world->generation) {
        const buffer *data = simulation_data(history_simulation(world->past));
        place->data.count = 0;
        buffer_append(&place->data, data->items, data->count);
    }
    place->generation = world->generation;
}

void room_send_replies(room *place)
{
    store *disk = place->site->setting.disk;
    while (place->replies.count) {
        request *job = place->replies.first;
        if (job->ticket && job->ticket > store_committed(disk)) {
            if (!store_is_failing(disk, &job->why))
                return;
            request_finish(job);
        }
        queue_drop_first(&place->replies);
        client_answer(job);
    }
}

static void update_clock(room *place, double now)
{
    bool resting = place->built_in && place->client_count == 0 && now > place->runs_until;
    bool running = place->loaded && !place->status.paused && !place->world.unfinished && !resting;
    tick_clock_set_rate(&place->timing, running ? place->status.rate : 0, now);

    bool overloaded = now < place->timing.overloaded_until;
    if (overloaded != place->overloaded)
        log_line(overloaded ? LOG_WARN : LOG_INFO, "world %s: %s", place->name,
                 overloaded ? "overloaded, so its time runs slow" : "no longer overloaded");
    place->overloaded = overloaded;
}

static void free_room(uv_handle_t *timer)
{
    room *place = timer->data;
    list_free(&place->work.requests);
    list_free(&place->data);
    list_free(&place->waiting);
    list_free(&place->viewers);
    free(place);
}

static void take_turn(void *context)
{
    room *place = context;
    double start = clock_now();
    stage_take_turn(&place->world, &place->work);
    place->work.seconds = clock_now() - start;
}

// The next turn computes while this one's packets are written. If it is the writing that holds the world up, the
// packets of several turns go in one write.
static void flush(room *place, double turn_seconds, double now)
{
    if (place->in_turn && place->flush_seconds > turn_seconds && now < place->flushed_at + LONGEST_HOLD)
        return;
    audience_flush(place, now);
    place->flushed_at = clock_now();
    place->flush_seconds = place->flushed_at - now;
}

static void finish_turn(void *context)
{
    room *place = context;
    turn *work = &place->work;
    double now = clock_now();
    bool was_awake = !place->asleep;
    read_stage(place);
    place->publish_at = fmin(place->publish_at, work->publish_at);
    place->counters.ticks += work->ticks;
    place->counters.step_seconds += work->step_seconds;
    tick_clock_advance(&place->timing, work->ticks, was_awake && work->ticks, now);
    if (work->kind == TURN_REQUESTS)
        intake_collect(place, now);

    audience_deliver(place, &work->news, now);
    bulletin_clear(&work->news);
    room_send_replies(place);
    double turn_seconds = work->step_seconds + work->request_seconds;
    place->in_turn = false;
    schedule(place);
    flush(place, turn_seconds, now);
}

static void start_turn(room *place, turn_kind kind, uint64_t ticks)
{
    turn *work = &place->work;
    place->job.brief = work->seconds < BRIEF_TURN;
    work->kind = kind;
    work->ticks = ticks;
    work->step_seconds = work->request_seconds = 0;
    work->preparing = place->preparing > 0;
    work->overloaded = place->overloaded;
    audience_order(place, &work->news);
    if (kind != TURN_REQUESTS)
        work->requests.count = 0;
    place->in_turn = true;
    place->publish_at = INFINITY;
    uv_timer_stop(&place->timer);
    workers_submit(place->site->turns, &place->job);
}

static double next_tick_at(const room *place)
{
    if (!place->asleep)
        return tick_clock_due_at(&place->timing, 0);
    uint64_t next = place->status.next_script_tick, tick = place->status.tick;
    return fmin(tick_clock_due_at(&place->timing, next > tick ? next - tick : 0),
                tick_clock_due_at(&place->timing, 0) + LONGEST_SLEEP);
}

static void sleep_until(room *place, double wake_at, double now)
{
    if (isinf(wake_at)) {
        uv_timer_stop(&place->timer);
        return;
    }
    uv_update_time(place->site->loop);
    uv_timer_start(&place->timer, on_timer, (uint64_t)ceil(1000 * (wake_at - now)), 0);
}

static void close_room(room *place)
{
    if (place->world.past || place->world.retired.count) {
        start_turn(place, TURN_CLOSE, 0);
        return;
    }
    uv_close((uv_handle_t *)&place->timer, free_room);
    host_remove(place->site, place);
}

// A turn has ticks or requests, never both. When both wait they alternate, so that neither starves.
static void schedule(room *place)
{
    if (place->in_turn)
        return;
    if (place->client_count == 0 && (place->site->stopped || !room_has_world(place))) {
        close_room(place);
        return;
    }
    double now = clock_now();
    update_clock(place, now);
    uint64_t owed = tick_clock_owed(&place->timing, now);
    bool asked = intake_gather(place);
    bool requests_due = asked && (now >= place->requests_at || place->world.unfinished);
    bool ticks_first = owed > 0 && (place->work.kind == TURN_REQUESTS || (place->asleep && owed > 1));
    double wake_at = fmin(next_tick_at(place), place->publish_at);

    if (requests_due && !ticks_first)
        start_turn(place, TURN_REQUESTS, 0);
    else if (requests_due || now >= wake_at)
        start_turn(place, TURN_TICKS, owed);
    else
        sleep_until(place, asked ? fmin(wake_at, place->requests_at) : wake_at, now);
}

room *room_create(host *site, const char *name)
{
    room *place = heap_new(room, 1);
    place->site = site;
    place->publish_at = INFINITY;
    (void)snprintf(place->name, sizeof place->name, "%s", name);
    stage_init(&place->world, &site->setting, place->name);
    place->job = (task){.work = take_turn, .finish = finish_turn, .context = place};
    uv_timer_init(site->loop, &place->timer);
    place->timer.data = place;
    room_wake(place);
    return place;
}

void room_open(room *place, history *past)
{
    stage_install(&place->world, past);
    read_stage(place);
}

void room_open_lazily(room *place, const uint8_t *scene, size_t size)
{
    place->world.first_scene = scene;
    place->world.first_scene_size = size;
    read_stage(place);
}
