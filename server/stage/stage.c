#include "server/stage/stage.h"

#include <math.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/stage/perform.h"

static const double FAULT_LOG_PERIOD = 10; // s: a script may repeat its fault every tick

void stage_init(stage *world, const stage_setting *setting, const char *name)
{
    *world = (stage){.setting = setting, .name = name, .cast = {.name = name, .options = setting->options}};
}

void stage_install(stage *world, history *past)
{
    if (world->past)
        list_push(&world->retired, world->past);
    world->past = past;
    world->generation++;
    world->asleep = false;
    broadcast_clear(&world->cast);
    if (!past)
        return;
    simulation_status status = simulation_get_status(history_simulation(past));
    world->pace = governor_start(status.budget, status.rate);
    history_set_budget(past, world->pace.budget);
}

void stage_note_motion(stage *world)
{
    if (history_is_rewinding(world->past))
        return;
    chains_note_motion(&world->cast.chains, simulation_physics(history_simulation(world->past)));
    if (!world->asleep)
        world->cast.feeds.changed |= FEED_CONTACT_POINTS;
}

static void log_problem(const stage *world, log_level level, const problem *why)
{
    char text[768];
    problem_describe(why, world->name, text, sizeof text);
    log_line(level, "world %s", text);
}

static void load_first_scene(stage *world)
{
    problem why = {0};
    const stage_setting *setting = world->setting;
    simulation *loaded =
        simulation_load(world->first_scene, world->first_scene_size, ENCODING_JSON, &setting->loading, &why);
    world->first_scene = NULL;
    if (loaded)
        stage_install(world, history_create(loaded, setting->options->rewind_memory));
    else
        log_problem(world, LOG_ERROR, &why);
}

static void govern(stage *world, double seconds, const carom_step_stats *stats)
{
    uint64_t budget = world->pace.budget;
    governor_observe(&world->pace, seconds, stats);
    if (world->pace.budget == budget)
        return;
    log_line(LOG_DEBUG, "world %s: the budget is now %llu", world->name, (unsigned long long)world->pace.budget);
    history_set_budget(world->past, world->pace.budget);
}

static void step(stage *world, turn *work)
{
    double start = clock_now();
    if (!history_step(world->past, world->setting->jobs, &world->result)) {
        log_line(LOG_ERROR, "world %s: ended, as there is no memory left for its step", world->name);
        stage_install(world, NULL);
        return;
    }
    double seconds = clock_now() - start;
    carom_step_stats stats = carom_world_stats(simulation_physics(history_simulation(world->past)));
    world->asleep = stats.awake == 0;
    work->step_seconds += seconds;
    govern(world, seconds, &stats);
    feeds_note_step(&world->cast.feeds, seconds);
    stage_note_motion(world);
}

// Every tick in which something moves gets a turn of its own, and so a frame.
static void run_ticks(stage *world, turn *work)
{
    uint64_t owed = work->ticks;
    for (work->ticks = 0; work->ticks < owed && world->past && (work->ticks == 0 || world->asleep); work->ticks++)
        step(world, work);
}

static void save(stage *world, turn *work)
{
    store *disk = world->setting->disk;
    store_ticket ticket =
        disk && world->past ? store_save(disk, world->name, world->past, work->kind == TURN_CLOSE) : 0;
    list_each (request *, each, &work->requests) {
        request *job = *each;
        if (job->state != REQUEST_DONE)
            continue;
        if (ticket && !job->why.code && request_changes_world(job)) {
            job->ticket = ticket;
        } else {
            // Its reply is final, and a large operation takes too long to free on the loop.
            operation_destroy(job->operation);
            job->operation = NULL;
        }
    }
}

static void destroy_retired(stage *world)
{
    list_each (history *, past, &world->retired) {
        history_destroy(*past);
    }
    list_free(&world->retired);
}

void stage_take_turn(stage *world, turn *work)
{
    if (world->first_scene && work->kind != TURN_CLOSE)
        load_first_scene(world);
    uint64_t generation = world->generation;
    world->result.silent = work->news.viewers == 0;
    if (world->past)
        simulation_report_contacts(history_simulation(world->past),
                                   bulletin_subscriptions(&work->news) & CONTACT_EVENTS);

    if (work->kind == TURN_TICKS)
        run_ticks(world, work);
    else
        perform_requests(world, work);
    save(world, work);
    if (work->kind == TURN_CLOSE)
        stage_install(world, NULL);

    work->news.afresh = world->generation != generation;
    world->cast.feeds.overloaded = work->overloaded;
    work->publish_at =
        world->past ? broadcast_publish(&world->cast, world->past, &world->result, &work->news) : INFINITY;
    if (world->result.fault.code && clock_now() > world->fault_logged_at + FAULT_LOG_PERIOD) {
        log_problem(world, LOG_WARN, &world->result.fault);
        world->fault_logged_at = clock_now();
    }
    outcome_clear(&world->result);
    if (!work->preparing)
        destroy_retired(world);
}
