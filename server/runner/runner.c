#include "server/runner/runner.h"

#include <assert.h>
#include <float.h>
#include <math.h>

#include "protocol/messages/error.h"
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/thread_clock.h"
#include "server/identity/secret.h"
#include "server/runner/perform.h"

// The fewest seconds between two faults in the log, since a script may repeat its fault at every tick.
static const double FAULT_LOG_PERIOD = 10;

// To read the processor's clock takes a system call. It is spared after a step of less than this share of a period,
// until a request or a longer step comes.
static const double BRIEF_STEP = 0.02;

void runner_init(WorldRunner *runner, const RunnerSettings *settings, const char *name)
{
    *runner = (WorldRunner){
        .settings = settings, .name = name, .writer = {settings->store, .name = name}, .broadcast = {.name = name}};
}

void runner_install(WorldRunner *runner, History *history)
{
    assert(!history || history != runner->history);
    if (history && runner->history)
        history_inherit_connections(history, runner->history);
    if (runner->history)
        array_push(&runner->retired, runner->history);
    runner->history = history;
    runner->generation++;
    runner->asleep = false;
    runner->shedder = (LoadShedder){0};
    player_rates_free(&runner->rates);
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
    broadcast_note_motion(&runner->broadcast, simulation_physics(history_simulation(runner->history)));
    if (!runner->asleep)
        runner->broadcast.feeds.changed |= FEED_CONTACT_POINTS;
}

static void log_error(const WorldRunner *runner, LogLevel level, const carom_error *error)
{
    char text[768];
    error_describe(error, runner->name, text, sizeof text);
    log_line(level, "world %s", text);
}

void runner_drop_first_scene(WorldRunner *runner)
{
    blueprint_release(runner->blueprint);
    runner->blueprint = NULL;
    runner->first_scene = NULL;
}

// Each match has other random numbers. A seed must fit a double, so as to last through JSON.
static Simulation *load_match(const WorldRunner *runner, carom_error *error)
{
    SimulationOptions options = runner->settings->loading;
    random_bytes(&options.rules_seed, sizeof options.rules_seed);
    options.rules_seed %= UINT64_C(1) << DBL_MANT_DIG;
    return simulation_load_blueprint(runner->blueprint, &options, error);
}

static void load_first_scene(WorldRunner *runner)
{
    carom_error error = {0};
    const RunnerSettings *settings = runner->settings;
    Simulation *loaded = runner->blueprint ? load_match(runner, &error)
                                           : simulation_load(runner->first_scene, runner->first_scene_size,
                                                             ENCODING_JSON, &settings->loading, &error);
    runner_drop_first_scene(runner);
    if (loaded)
        runner_install(runner, history_create(loaded, settings->options->rewind_memory));
    else
        log_error(runner, LOG_ERROR, &error);
}

static void govern(WorldRunner *runner, double seconds, const carom_step_stats *stats)
{
    uint64_t budget = runner->governor.budget;
    SimulationStatus status = simulation_get_status(history_simulation(runner->history));
    Governor configured = governor_start(status.budget, status.rate);
    if (configured.ceiling != runner->governor.ceiling || configured.period != runner->governor.period)
        runner->governor = configured;
    governor_observe(&runner->governor, seconds, stats);
    if (runner->governor.budget == budget)
        return;
    log_line(LOG_DEBUG, "world %s: the budget is now %llu", runner->name, (unsigned long long)runner->governor.budget);
    history_set_budget(runner->history, runner->governor.budget);
}

static void shed_load(WorldRunner *runner, WorkItem *work, double processor_seconds)
{
    if (!load_shedder_observe(&runner->shedder, processor_seconds, runner->governor.period))
        return;
    size_t count = load_shedder_shed(&runner->shedder, runner->history, &runner->outcome, &work->blame);
    if (count)
        log_line(LOG_WARN, "world %s: removed %zu of the spawned things, as a step took %.0f ms", runner->name, count,
                 1e3 * processor_seconds);
}

static void step(WorldRunner *runner, WorkItem *work)
{
    bool timed = !runner->steps_are_brief;
    double start = clock_now(), processor_start = timed ? thread_clock_now() : 0;
    if (!history_step(runner->history, runner->settings->jobs, &runner->outcome)) {
        log_line(LOG_ERROR, "world %s: ended, as there is no memory left for its step", runner->name);
        runner_install(runner, NULL);
        return;
    }
    double seconds = clock_now() - start;
    double processor_seconds =
        timed ? thread_clock_now() - processor_start : fmin(seconds, BRIEF_STEP * runner->governor.period);
    carom_step_stats stats = carom_world_stats(simulation_physics(history_simulation(runner->history)));
    runner->asleep = stats.awake == 0;
    work->step_seconds += seconds;
    govern(runner, seconds, &stats);
    feeds_note_step(&runner->broadcast.feeds, seconds);
    runner_note_motion(runner);
    runner->steps_are_brief = seconds < BRIEF_STEP * runner->governor.period;
    work->step_processor_seconds += processor_seconds;
    if (!runner->asleep)
        shed_load(runner, work, processor_seconds);
}

// A tick in which something moves ends the work item, so that it gets a frame. Sleeping ticks are taken in a bunch.
static void run_ticks(WorldRunner *runner, WorkItem *work)
{
    uint64_t owed = work->ticks;
    for (work->ticks = 0; work->ticks < owed && runner->history && (work->ticks == 0 || runner->asleep); work->ticks++)
        step(runner, work);
}

// For the hooks that no operation or step has run: a new world's `on_start`, and those of players who came or went.
static void run_rules(WorldRunner *runner)
{
    if (runner->history && !runner->writer.replacement && history_run_rules(runner->history, &runner->outcome)) {
        runner->asleep = false;
        runner_note_motion(runner);
    }
}

// Acts on what the store has decided since the last work item.
static void follow_store(WorldRunner *runner)
{
    History *successor = NULL;
    if (world_writer_take_successor(&runner->writer, &successor))
        runner_replace(runner, successor);
    if (world_writer_settle(&runner->writer, runner->history, runner->settings->jobs, &runner->outcome)) {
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
    array_each (History *, history, &runner->retired) {
        history_destroy(*history);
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

void runner_run(WorldRunner *runner, WorkItem *work)
{
    assert(!is_loop_thread(runner->settings));
    assert(work->kind == WORK_REQUESTS ? work->requests.count > 0 : work->requests.count == 0);
    double start = clock_now();
    work->step_seconds = work->step_processor_seconds = work->request_seconds = 0;
    work->blame = (Blame){0};
    if (runner->first_scene && work->kind != WORK_CLOSE)
        load_first_scene(runner);
    uint64_t generation = runner->generation;
    runner->outcome.silent = work->batch.viewers == 0;
    if (runner->history)
        simulation_report_contacts(history_simulation(runner->history), work->batch.subscriptions & CONTACT_EVENTS);

    follow_store(runner);
    runner->steps_are_brief &= work->kind == WORK_TICKS;
    run_rules(runner);
    if (work->kind == WORK_TICKS)
        run_ticks(runner, work);
    else
        perform_requests(runner, work);
    run_rules(runner);
    double performed_at = work->kind == WORK_REQUESTS ? thread_clock_now() : 0;
    save(runner, work);
    if (work->kind == WORK_CLOSE)
        runner_install(runner, NULL);

    work->batch.resync = runner->generation != generation;
    runner->broadcast.feeds.overloaded = work->overloaded;
    work->publish_at = runner->history
                           ? broadcast_publish(&runner->broadcast, runner->history, &runner->outcome, &work->batch)
                           : INFINITY;
    if (work->kind == WORK_REQUESTS)
        share_overhead(work, fmax(0, thread_clock_now() - performed_at - work->batch.welcome_seconds));
    if (runner->outcome.fault.code && clock_now() > runner->fault_logged_at + FAULT_LOG_PERIOD) {
        log_error(runner, LOG_WARN, &runner->outcome.fault);
        runner->fault_logged_at = clock_now();
    }
    rules_log_write(&runner->rules_log, runner->name, &runner->outcome, clock_now());
    outcome_clear(&runner->outcome);
    if (!work->preparing)
        destroy_retired(runner);
    work->seconds = clock_now() - start;
}
