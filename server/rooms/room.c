#include "server/rooms/room.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/rooms/intake.h"

// All in seconds.
static const double LINGER_PERIOD = 30;     // that a demo runs on after a request over HTTP
static const double MAX_SLEEP = 1;          // between the work items of a sleeping world
static const double MAX_FLUSH_DELAY = 0.03; // that packets wait to be written together with later ones
static const double END_RETRY_PERIOD = 5;   // between tries to delete an empty match
static const double BRIEF_WORK = 0.0005;    // after a shorter work item, the next is taken to be brief too

// The most of a running world's time that goes to requests, and to the hellos and key frames of viewers that join.
static const double REQUEST_SHARE = 0.4, WELCOME_SHARE = 0.2;

static void schedule(void *context);

void room_wake(Room *room)
{
    assert_on_loop(room->services);
    alarm_ring_soon(&room->alarm);
}

void room_linger(Room *room)
{
    room->linger_until = clock_now() + LINGER_PERIOD;
}

bool room_has_world(const Room *room)
{
    return room->loaded || room->awaits_loading || room->open_error.code;
}

uint64_t room_tick(const Room *room)
{
    return room->status.tick + (room->asleep ? tick_clock_owed(&room->tick_clock, clock_now()) : 0);
}

// A scene with `players.rooms` is a game under a plain name, and a match under the name of one.
static void take_up_world(Room *room, const Simulation *simulation)
{
    room->player_settings = *simulation_player_settings(simulation);
    room->player_settings.teams = NULL;
    room->player_settings.team_count = 0;

    bool has_rooms = room->player_settings.rooms.max, is_match = has_rooms && match_game_length(room->name);
    blueprint_release(room->blueprint);
    room->blueprint = has_rooms && !is_match ? blueprint_of(simulation) : NULL;
    if (is_match && room->seating && !room->runner.was_replaced)
        return; // it has just been loaded, for those who hold its seats
    seating_destroy(room->seating);
    room->seating = is_match ? seating_create(&room->player_settings, clock_now()) : NULL;
}

static void copy_runner_state(Room *room)
{
    assert(!room->working);
    const WorldRunner *runner = &room->runner;
    room->loaded = runner->history;
    room->awaits_loading = runner->first_scene;
    room->open_error = runner->open_error;
    room->is_demo &= !runner->was_replaced;
    room->asleep = runner->asleep;
    room->budget = runner->governor.budget;
    if (runner->history) {
        const Simulation *simulation = history_simulation(runner->history);
        room->status = simulation_get_status(simulation);
        const Buffer *data = simulation_data(simulation);
        room->data.count = 0;
        buffer_append(&room->data, data->items, data->count);
    }
    if (runner->history && room->generation != runner->generation)
        take_up_world(room, history_simulation(runner->history));
    if (runner->history && room->blueprint &&
        !blueprint_is_current(room->blueprint, history_simulation(runner->history))) {
        blueprint_release(room->blueprint);
        room->blueprint = blueprint_of(history_simulation(runner->history));
    }
    if (runner->history && room->seating)
        seating_follow(room->seating, simulation_players(history_simulation(runner->history)));
    if (room->seating && !room_has_world(room))
        room->seating->is_closing = true;
    room->viewers.has_secrets = (room->viewers.has_secrets && room->generation == runner->generation) ||
                                room->work.batch.has_secrets ||
                                (runner->history && has_secrets(history_simulation(runner->history)));
    room->generation = runner->generation;
    room->viewers.world_rate = room->loaded ? room->status.rate * room->status.speed : INFINITY;
}

static void send_replies(Room *room)
{
    client_group_send_replies(&room->clients, !room->working);
    if (room->audience.replied)
        room->audience.replied(room->audience.context);
}

void room_follow_store(Room *room)
{
    send_replies(room);
    if (!room->working && world_writer_has_news(&room->runner.writer))
        room_wake(room);
}

static void update_clock(Room *room, double now)
{
    bool unused = (room->is_demo || room->blueprint) && room->clients.all.count == 0 && now > room->linger_until;
    bool running = room->loaded && !room->status.paused && !room->runner.unfinished && !unused;
    tick_clock_set_rate(&room->tick_clock, running ? room->status.rate * room->status.speed : 0, now);

    bool overloaded = now < room->tick_clock.overloaded_until;
    if (overloaded != room->overloaded)
        log_line(overloaded ? LOG_WARN : LOG_INFO, "world %s: %s", room->name,
                 overloaded ? "overloaded, so its time runs slow" : "no longer overloaded");
    room->overloaded = overloaded;
}

static void run_work_item(void *context)
{
    Room *room = context;
    runner_run(&room->runner, &room->work);
}

// The next work item computes while this one's packets are written. If the writing takes longer than the computing, it
// is put off a little, so that the packets of several work items share one write.
static void flush(Room *room, double work_seconds, double now)
{
    if (room->working && room->flush_seconds > work_seconds && now < room->flushed_at + MAX_FLUSH_DELAY)
        return;
    fanout_flush(&room->viewers, now);
    if (!room_has_world(room) || room->open_error.code)
        fanout_close(&room->viewers, CLOSE_WORLD_ENDED, "the world has ended");
    room->flushed_at = clock_now();
    room->flush_seconds = room->flushed_at - now;
}

static void charge_for_work(Room *room, double now)
{
    const WorkItem *work = &room->work;
    if (work->batch.welcome_seconds > 0)
        time_share_spend(&room->welcome_share, WELCOME_SHARE, work->batch.welcome_seconds, now);
    if (work->kind == WORK_REQUESTS && !room->status.paused)
        time_share_spend(&room->request_share, REQUEST_SHARE, work->request_seconds, now);
    if (work->kind == WORK_REQUESTS)
        intake_collect(&room->clients, now);
    if (work->blame.client)
        client_group_charge_player(&room->clients, work->blame.client, work->blame.seconds, now);
}

static void finish_work_item(void *context)
{
    Room *room = context;
    assert_on_loop(room->services);
    assert(room->working);
    WorkItem *work = &room->work;
    double now = clock_now();
    bool was_awake = !room->asleep;
    room->working = false;
    copy_runner_state(room);
    room->publish_at = fmin(room->publish_at, work->publish_at);
    room->total_ticks += work->ticks;
    room->total_step_seconds += work->step_seconds;
    room->total_step_processor_seconds += work->step_processor_seconds;
    tick_clock_advance(&room->tick_clock, work->ticks, was_awake && work->ticks, now);
    charge_for_work(room, now);

    // A reply must follow the notices that its operation caused.
    fanout_deliver(&room->viewers, &work->batch, now);
    if (room->audience.deliver)
        room->audience.deliver(room->audience.context, &work->batch);
    output_batch_clear(&work->batch);
    send_replies(room);
    double work_seconds = work->step_seconds + work->request_seconds;
    schedule(room);
    flush(room, work_seconds, now);
}

// Whether a whole period has passed since the next tick was due.
static bool is_behind(const Room *room, double now)
{
    return !room->asleep && tick_clock_owed(&room->tick_clock, now) > 1;
}

static void start_work_item(Room *room, WorkKind kind, uint64_t ticks, double now)
{
    assert(!room->working && (kind == WORK_TICKS || ticks == 0));
    WorkItem *work = &room->work;
    room->task.brief = work->seconds < BRIEF_WORK;
    work->kind = kind;
    work->ticks = ticks;
    work->preparing = room->clients.preparation_count > 0;
    work->overloaded = room->overloaded;
    if (kind != WORK_REQUESTS)
        work->requests.count = 0;
    work->batch.behind = is_behind(room, now);
    work->batch.started_at = now;
    work->batch.lag = work->batch.behind ? tick_clock_lag(&room->tick_clock, now) : 0;
    double welcome_at = time_share_ready_at(&room->welcome_share, work->batch.behind);
    room->publish_at = fanout_order(&room->viewers, &work->batch, welcome_at, now);
    if (room->audience.order)
        room->publish_at = room->audience.order(room->audience.context, &work->batch, welcome_at, now);
    room->clients.wants_work_item = false;
    room->working = true;
    alarm_set(&room->alarm, INFINITY, now);
    workers_submit(room->services->runner_pool, &room->task);
}

// A sleeping world needs no step until its script next runs, but takes those that it owes now and then.
static double next_tick_at(const Room *room)
{
    if (!room->asleep)
        return tick_clock_due_at(&room->tick_clock, 0);
    uint64_t next = room->status.next_script_tick, tick = room->status.tick;
    return fmin(tick_clock_due_at(&room->tick_clock, next > tick ? next - tick : 0),
                tick_clock_due_at(&room->tick_clock, 0) + MAX_SLEEP);
}

static void free_room(void *context)
{
    Room *room = context;
    assert(!room->working && room->viewers.list.count == 0);
    world_writer_free(&room->runner.writer);
    client_group_free(&room->clients);
    array_free(&room->viewers.list);
    array_free(&room->work.requests);
    output_batch_free(&room->work.batch);
    array_free(&room->data);
    runner_drop_first_scene(&room->runner);
    blueprint_release(room->blueprint);
    seating_destroy(room->seating);
    free(room);
}

void room_close(Room *room)
{
    alarm_close(&room->alarm, free_room);
    room->closed(room->context, room);
}

// A last work item stores the world and frees it, as that is too slow for the loop thread.
static void close_room(Room *room, double now)
{
    if (room->runner.history || room->runner.retired.count)
        start_work_item(room, WORK_CLOSE, 0, now);
    else
        room_close(room);
}

static void ignore_reply(void *context, Request *request)
{
    (void)context, (void)request;
}

// The world is deleted as an admin would delete it. If the store refuses, that is tried again later.
static void end_match(Room *room, double now)
{
    room->seating->is_closing = true;
    room->seating->occupied_at = now + END_RETRY_PERIOD;
    if (room->awaits_loading) {
        runner_drop_first_scene(&room->runner);
        copy_runner_state(room);
        return;
    }
    Client *client = client_join(&room->clients, ROLE_ADMIN, 0, ENCODING_JSON, ignore_reply, NULL);
    client_begin(client, REQUEST_DELETE, ENCODING_JSON);
    client_submit(client);
    client_leave(client);
}

// Ends a match that has been without players for long enough. Returns when to look again.
static double watch_match(Room *room, double now)
{
    Seating *seating = room->seating;
    if (!seating || !room_has_world(room) || room->services->stopping || room->is_leaving)
        return INFINITY;
    bool was_occupied = seating->is_occupied;
    seating->is_occupied = room->clients.playing_count > 0;
    if (seating->is_occupied || was_occupied)
        seating->occupied_at = now;
    if (seating->is_occupied)
        return INFINITY;
    if (now >= seating_closes_at(seating))
        end_match(room, now);
    return seating_closes_at(seating);
}

// Starts the next work item, or sets the alarm for it. A work item has ticks or requests, never both. When both are
// due they alternate, so that neither starves.
static void schedule(void *context)
{
    Room *room = context;
    assert_on_loop(room->services);
    if (room->relay.schedule) {
        room->relay.schedule(room->relay.context);
        return;
    }
    if (room->working)
        return;
    double now = clock_now();
    if (room->services->stopping)
        client_group_send_replies(&room->clients, true);
    double closes_at = watch_match(room, now);
    if (room->clients.all.count == 0 && (room->services->stopping || room->is_leaving || !room_has_world(room))) {
        close_room(room, now);
        return;
    }
    if (world_writer_is_waiting(&room->runner.writer))
        return;
    update_clock(room, now);

    double retry_at = intake_gather(&room->clients, &room->runner, &room->work, now), requests_at = INFINITY;
    if (room->work.requests.count > 0)
        requests_at = room->runner.unfinished ? now : time_share_ready_at(&room->request_share, is_behind(room, now));
    bool is_wanted = room->clients.wants_work_item || world_writer_has_news(&room->runner.writer);
    double ticks_at = is_wanted ? now : fmin(next_tick_at(room), room->publish_at);

    // A sleeping world first catches up, so that a request sees the present tick.
    uint64_t owed = tick_clock_owed(&room->tick_clock, now);
    bool ticks_first = owed > 0 && (room->work.kind == WORK_REQUESTS || (room->asleep && owed > 1));
    if (now >= requests_at && !ticks_first)
        start_work_item(room, WORK_REQUESTS, 0, now);
    else if (now >= fmin(requests_at, ticks_at))
        start_work_item(room, WORK_TICKS, owed, now);
    else
        alarm_set(&room->alarm, fmin(fmin(closes_at, retry_at), fmin(requests_at, ticks_at)), now);
}

Room *room_create(Services *services, const char *name, RoomClosedFunction *closed, void *context)
{
    assert(is_world_name(name));
    Room *room = heap_new(Room, 1);
    *room = (Room){.services = services,
                   .closed = closed,
                   .context = context,
                   .task = {.work = run_work_item, .finish = finish_work_item, .context = room},
                   .publish_at = INFINITY,
                   .clients = {.services = services, .world_name = room->name, .alarm = &room->alarm},
                   .viewers = {.clients = &room->clients, .world_rate = INFINITY}};
    (void)snprintf(room->name, sizeof room->name, "%s", name);
    runner_init(&room->runner, &services->settings, room->name);
    alarm_init(&room->alarm, services->loop, schedule, room);
    room_wake(room);
    return room;
}

void room_open(Room *room, History *history)
{
    assert(!room_has_world(room) && history);
    runner_install(&room->runner, history);
    copy_runner_state(room);
}

void room_open_match(Room *room, const Room *game)
{
    assert(game->blueprint && match_game_length(room->name));
    room->runner.blueprint = blueprint_retain(game->blueprint);
    room->seating = seating_create(&game->player_settings, clock_now());
    room->player_settings = game->player_settings;
    buffer_append(&room->data, game->data.items, game->data.count);
    room_open_lazily(room, game->blueprint->source.items, game->blueprint->source.count);
}

void room_open_failed(Room *room, const carom_error *error)
{
    assert(!room_has_world(room) && error->code);
    room->runner.open_error = *error;
    copy_runner_state(room);
}

void room_open_lazily(Room *room, const uint8_t *scene, size_t size)
{
    assert(!room_has_world(room) && scene);
    room->runner.first_scene = scene;
    room->runner.first_scene_size = size;
    copy_runner_state(room);
}

void room_write_listing(const Room *room, Writer *writer)
{
    write_map(writer);
    write_string(write_key(writer, "name"), room->name);
    write_integer(write_key(writer, "tick"), (int64_t)room_tick(room));
    write_integer(write_key(writer, "bodies"), (int64_t)room->status.bodies);
    write_integer(write_key(writer, "viewers"), (int64_t)(room->viewers.list.count + room->relayed_viewers));
    write_integer(write_key(writer, "players"), (int64_t)room->status.players);
    if (room->player_settings.seats)
        write_integer(write_key(writer, "seats"), room->player_settings.seats);
    if (room->blueprint)
        write_boolean(write_key(writer, "rooms"), true);
    write_boolean(write_key(writer, "overloaded"), room->overloaded);
    if (room->data.count)
        write_encoded(write_key(writer, "data"), room->data.items, room->data.count);
    write_end(writer);
}
