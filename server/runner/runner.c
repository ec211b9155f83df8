#include "server/runner/runner.h"

#include <math.h>

#include "protocol/messages/error.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/runner/perform.h"
#include "server/runner/thread_clock.h"

static const double FAULT_LOG_PERIOD = 10; // s: a script may repeat its fault every tick

void runner_init(WorldRunner *runner, const RunnerSettings *setting, const char *name)
{
    *runner = (WorldRunner){
        .setting = setting, .name = name, .writer = {setting->store, .name = name}, .broadcast = {.name = name}};
}

void runner_install(WorldRunner *runner, History *history)
{
    if (runner->history)
        array_push(&runner->retired, runner->history);
    runner->history = history;
    runner->generation++;
    runner->asleep = false;
    broadcast_clear(&runner->broadcast);
    if (!history)
        return;
    SimulationStatus status = simulation_get_status(history_simulation(history));
    runner->governor = governor_start(status.budget, status.rate);
    history_set_budget(history, runner->governor.budget);
}

void runner_replace(WorldRunner *runner, History *history)
{
    log_line(LOG_INFO, "world %s: %s", runner->name, !history ? "deleted" : runner->history ? "replaced" : "created");
    runner->open_error = (carom_error){0};
    runner->was_replaced = true;
    runner_install(runner, history);
}

void runner_note_motion(WorldRunner *runner)
{
    if (history_is_rewinding(runner->history))
        return;
    delta_streams_note_motion(&runner->broadcast.streams, simulation_physics(history_simulation(runner->history)));
    if (!runner->asleep)
        runner->broadcast.feeds.changed |= FEED_CONTACT_POINTS;
}

static void log_error(const WorldRunner *runner, LogLevel level, const carom_error *error)
{
    char text[768];
    error_describe(error, runner->name, text, sizeof text);
    log_line(level, "world %s", text);
}

static void load_first_scene(WorldRunner *runner)
{
    carom_error error = {0};
    const RunnerSettings *setting = runner->setting;
    Simulation *loaded =
        simulation_load(runner->first_scene, runner->first_scene_size, ENCODING_JSON, &setting->loading, &error);
    runner->first_scene = NULL;
    if (loaded)
        runner_install(runner, history_create(loaded, setting->options->rewind_memory));
    else
        log_error(runner, LOG_ERROR, &error);
}

static void govern(WorldRunner *runner, double seconds, const carom_step_stats *stats)
{
    uint64_t budget = runner->governor.budget;
    governor_observe(&runner->governor, seconds, stats);
    if (runner->governor.budget == budget)
        return;
    log_line(LOG_DEBUG, "world %s: the budget is now %llu", runner->name, (unsigned long long)runner->governor.budget);
    history_set_budget(runner->history, runner->governor.budget);
}

static void step(WorldRunner *runner, WorkItem *work)
{
    double start = clock_now();
    if (!history_step(runner->history, runner->setting->jobs, &runner->result)) {
        log_line(LOG_ERROR, "world %s: ended, as there is no memory left for its step", runner->name);
        runner_install(runner, NULL);
        return;
    }
    double seconds = clock_now() - start;
    carom_step_stats stats = carom_world_stats(simulation_physics(history_simulation(runner->history)));
    runner->asleep = stats.awake == 0;
    work->step_seconds += seconds;
    govern(runner, seconds, &stats);
    feeds_note_step(&runner->broadcast.feeds, seconds);
    runner_note_motion(runner);
}

// Every tick in which something moves gets a turn of its own, and so a frame.
static void run_ticks(WorldRunner *runner, WorkItem *work)
{
    uint64_t owed = work->ticks;
    for (work->ticks = 0; work->ticks < owed && runner->history && (work->ticks == 0 || runner->asleep); work->ticks++)
        step(runner, work);
}

// Acts on what the store has decided since the last work item.
static void follow_store(WorldRunner *runner)
{
    History *successor = NULL;
    if (world_writer_take_successor(&runner->writer, &successor))
        runner_replace(runner, successor);
    if (world_writer_settle(&runner->writer, runner->history, runner->setting->jobs, &runner->result)) {
        runner->asleep = false;
        runner_note_motion(runner);
    }
}

static void save(WorldRunner *runner, WorkItem *work)
{
    world_writer_save(&runner->writer, runner->history, work->kind == WORK_CLOSE);
    array_each (Request *, each, &work->requests) {
        Request *request = *each;
        if (request->state == REQUEST_DONE && !request->receipt) {
            // Its reply is final, and a large operation takes too long to free on the loop.
            operation_destroy(request->operation);
            request->operation = NULL;
        }
    }
}

static void destroy_retired(WorldRunner *runner)
{
    array_each (History *, past, &runner->retired) {
        history_destroy(*past);
    }
    array_free(&runner->retired);
}

// What it took to store and broadcast the requests' results is shared among them, in proportion to their own times.
static void share_overhead(WorkItem *work, double seconds)
{
    double total = 0;
    array_each (Request *, request, &work->requests) {
        total += (*request)->state == REQUEST_DONE ? (*request)->world_seconds : 0;
    }
    array_each (Request *, request, &work->requests) {
        if ((*request)->state == REQUEST_DONE && total > 0)
            (*request)->world_seconds *= 1 + seconds / total;
    }
    work->request_seconds += seconds;
}

void runner_perform(WorldRunner *runner, WorkItem *work)
{
    if (runner->first_scene && work->kind != WORK_CLOSE)
        load_first_scene(runner);
    uint64_t generation = runner->generation;
    runner->result.silent = work->batch.viewers == 0;
    if (runner->history)
        simulation_report_contacts(history_simulation(runner->history),
                                   output_batch_subscriptions(&work->batch) & CONTACT_EVENTS);

    follow_store(runner);
    if (work->kind == WORK_TICKS)
        run_ticks(runner, work);
    else
        perform_requests(runner, work);
    double performed_at = work->kind == WORK_REQUESTS ? thread_clock_now() : 0;
    save(runner, work);
    if (work->kind == WORK_CLOSE)
        runner_install(runner, NULL);

    work->batch.afresh = runner->generation != generation;
    runner->broadcast.feeds.overloaded = work->overloaded;
    work->publish_at = runner->history
                           ? broadcast_publish(&runner->broadcast, runner->history, &runner->result, &work->batch)
                           : INFINITY;
    if (work->kind == WORK_REQUESTS)
        share_overhead(work, fmax(0, thread_clock_now() - performed_at - work->batch.welcome_seconds));
    if (runner->result.fault.code && clock_now() > runner->fault_logged_at + FAULT_LOG_PERIOD) {
        log_error(runner, LOG_WARN, &runner->result.fault);
        runner->fault_logged_at = clock_now();
    }
    outcome_clear(&runner->result);
    if (!work->preparing)
        destroy_retired(runner);
}
