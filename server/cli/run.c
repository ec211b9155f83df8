// `carom run`: steps a scene as fast as it can, and prints its state.
#include <math.h>

#include "server/base/clock.h"
#include "server/cli/commands.h"
#include "server/cli/progress.h"
#include "server/cli/run_stats.h"
#include "server/cli/state_line.h"
#include "server/cli/stepping.h"
#include "server/import/mesh_readers.h"

typedef struct {
    double seconds;
    uint64_t ticks, every, threads;
    bool stats;
    bool has_seconds, has_ticks;
} RunOptions;

typedef struct {
    const RunOptions *options;
    const char *path;
    unsigned threads;
    Simulation *simulation;
    carom_jobs *jobs;
    Outcome outcome; // what has happened since the last line was printed
    RunStats stats;
    Progress progress;
    bool has_warned;
} Run;

static bool print_state(Run *run, bool is_last)
{
    Writer line;
    progress_make_way(&run->progress);
    state_line_begin(&line, run->simulation, &run->outcome, !run->options->stats);
    if (is_last && run->options->stats)
        run_stats_write(&run->stats, carom_world_definition(simulation_physics(run->simulation)).simd, run->threads,
                        write_key(&line, "stats"));
    outcome_clear(&run->outcome);
    return state_line_print(&line);
}

// Every failed operation of the script has its reply in the output, so only the first is also named on standard error.
static int step_once(Run *run)
{
    carom_error *fault = &run->outcome.fault;
    double start = clock_now();
    if (!simulation_step(run->simulation, run->jobs, &run->outcome))
        heap_exhausted();
    if (run->options->stats)
        run_stats_add_step(&run->stats, 1000 * (clock_now() - start),
                           carom_world_stats(simulation_physics(run->simulation)));
    if (fault->code == CAROM_OK || (run->has_warned && fault->code != CAROM_ERROR_UNSTABLE))
        return STATUS_OK;
    progress_hide(&run->progress);
    run->has_warned = true;
    complain_of_input(run->path, fault);
    return fault->code == CAROM_ERROR_UNSTABLE ? STATUS_BAD_INPUT : STATUS_OK;
}

static int step_all(Run *run)
{
    const RunOptions *options = run->options;
    uint64_t ticks = options->has_ticks
                         ? options->ticks
                         : (uint64_t)llround(options->seconds * simulation_get_status(run->simulation).rate);
    simulation_report_contacts(run->simulation, !options->stats);
    run->progress = progress_start("ticks", ticks);
    for (uint64_t done = 0; done < ticks; done++) {
        if (options->every && done % options->every == 0 && !print_state(run, false))
            return STATUS_BAD_INPUT;
        if (step_once(run) != STATUS_OK)
            return STATUS_BAD_INPUT;
        progress_update(&run->progress, done + 1);
    }
    return print_state(run, true) ? STATUS_OK : STATUS_BAD_INPUT;
}

static int run_scene(const void *given, WordList arguments)
{
    const RunOptions *options = given;
    SimulationOptions simulation_options = {WIDEST_LIMITS, .single_use = true, .mesh_readers = &mesh_readers};
    if (options->has_seconds == options->has_ticks)
        return complain_of_call(&run_command, "give one of --seconds and --ticks");
    if (!simd_from_environment(&simulation_options.simd))
        return STATUS_WRONG_CALL;

    Run run = {options, arguments.items[0], thread_count(options->threads), .outcome.silent = true};
    carom_error error;
    double start = clock_now();
    run.simulation = simulation_load_file(run.path, &simulation_options, &error);
    run.stats.load_ms = 1000 * (clock_now() - start);
    if (!run.simulation)
        return complain_of_input(run.path, &error);
    run.jobs = carom_jobs_create(run.threads, NULL);
    int status = step_all(&run);
    progress_hide(&run.progress);
    if (run.jobs)
        carom_jobs_destroy(run.jobs);
    simulation_destroy(run.simulation);
    outcome_clear(&run.outcome);
    run_stats_free(&run.stats);
    return status;
}

#define AT(member) offsetof(RunOptions, member)

static const Flag run_flags[] = {
    {"seconds", FLAG_REAL, AT(seconds), "S", .help = "How long to simulate, rounded to a tick", .high = 1e9,
     .given_offset = AT(has_seconds)},
    {"ticks", FLAG_INTEGER, AT(ticks), "N", .help = "How many ticks to simulate", .given_offset = AT(has_ticks)},
    {"every", FLAG_INTEGER, AT(every), "K", .help = "Also print at the start and every K ticks", .low = 1},
    THREADS_FLAG(AT(threads)),
    {"stats", FLAG_SWITCH, AT(stats), .help = "Add times and memory to the last line, and leave the events out"},
    {0},
};

const Command run_command = {
    .name = "run",
    .usage = "SCENE (--seconds S | --ticks N) [FLAG…]",
    .summary = "Steps a scene as fast as it can, and prints its state as JSON.",
    .details = "A SCENE of - is standard input. CAROM_SIMD=portable|avx2|avx512 picks the instruction set.",
    .examples = "carom run scene.json --seconds 5\n"
                "carom run scene.json --ticks 600 --every 60 | jq '.bodies[0].position'\n"
                "curl -s http://127.0.0.1:8080/worlds/playground | carom run - --seconds 1 --stats\n",
    .flags = run_flags,
    .options_size = sizeof(RunOptions),
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run_scene,
};
