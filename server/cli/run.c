// `carom run`: steps a scene as fast as it can, and prints its state.
#include <math.h>
#include <stdio.h>

#include "protocol/base/file.h"
#include "server/base/clock.h"
#include "server/cli/commands.h"
#include "server/cli/csv_table.h"
#include "server/cli/progress.h"
#include "server/cli/run_stats.h"
#include "server/cli/state_line.h"
#include "server/cli/stepping.h"
#include "server/import/mesh_readers.h"
#include "server/scripting/engine.h"
#include "simulation/rules/rounds.h"

enum { MAX_ERRORS_A_LINE = 100 };

typedef struct {
    double seconds;
    uint64_t ticks, every, threads;
    const char *script;
    WordList csv;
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
    CsvTable table;
    Progress progress;
    bool has_warned;
    ARRAY(Buffer) errors;              // of the rules since the last line, in MessagePack
    char last_error[REPORT_LINE_SIZE]; // that went to standard error
} Run;

static void drop_errors(Run *run)
{
    array_each (Buffer, error, &run->errors)
        array_free(error);
    array_free(&run->errors);
}

static void write_errors(Run *run, Writer *line)
{
    if (!has_rules(run->simulation))
        return;
    write_array(write_key(line, "errors"));
    array_each (const Buffer, error, &run->errors)
        write_encoded(line, error->items, error->count);
    write_end(line);
    drop_errors(run);
}

static bool print_state(Run *run, bool is_last)
{
    Writer line;
    progress_make_way(&run->progress);
    if (run->table.columns.count) {
        outcome_clear(&run->outcome);
        return csv_table_print_row(&run->table, run->simulation);
    }
    state_line_begin(&line, run->simulation, &run->outcome, !run->options->stats);
    write_errors(run, &line);
    if (is_last && run->options->stats)
        run_stats_write(&run->stats, carom_world_definition(simulation_physics(run->simulation)).simd, run->threads,
                        write_key(&line, "stats"));
    outcome_clear(&run->outcome);
    return state_line_print(&line);
}

// What the rules print goes to standard error, and so does each error that is not the last one over again.
static void show_reports(Run *run)
{
    array_each (const RulesReport, report, &run->outcome.reports) {
        if (report->code && run->errors.count < MAX_ERRORS_A_LINE) {
            Writer out = {.format = ENCODING_MESSAGEPACK};
            write_report(&out, report);
            array_push(&run->errors, out.bytes);
        }
        if (report->code && strcmp(report->text, run->last_error) == 0)
            continue;
        if (report->code)
            (void)snprintf(run->last_error, sizeof run->last_error, "%s", report->text);
        char line[REPORT_LINE_SIZE];
        report_describe(report, line, sizeof line);
        progress_hide(&run->progress);
        (void)fprintf(stderr, "%s\n", line);
    }
    outcome_clear_reports(&run->outcome);
}

// Every failed operation of the script has its reply in the output, so only the first is also named on standard error.
static int step_once(Run *run)
{
    carom_error *fault = &run->outcome.fault;
    double start = clock_now();
    if (!simulation_step_with_rules(run->simulation, run->jobs, &run->outcome))
        heap_exhausted();
    if (run->options->stats)
        run_stats_add_step(&run->stats, 1000 * (clock_now() - start),
                           carom_world_stats(simulation_physics(run->simulation)));
    show_reports(run);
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
    double rate = simulation_get_status(run->simulation).rate;
    uint64_t ticks = options->has_ticks ? options->ticks : (uint64_t)llround(options->seconds * rate);
    uint64_t every = options->every ? options->every : options->csv.count > 0;
    simulation_report_contacts(run->simulation, !options->stats && !options->csv.count);
    run->progress = progress_start("ticks", ticks);
    rules_run_queue(run->simulation, NULL, &run->outcome);
    show_reports(run);
    for (uint64_t done = 0; done < ticks; done++) {
        if (every && done % every == 0 && !print_state(run, false))
            return STATUS_BAD_INPUT;
        if (step_once(run) != STATUS_OK)
            return STATUS_BAD_INPUT;
        double new_rate = carom_world_definition(simulation_physics(run->simulation)).rate;
        if (options->has_seconds && new_rate != rate) { // the script changed it before this tick
            ticks = done + (uint64_t)llround((double)(ticks - done) * new_rate / rate);
            run->progress.total = ticks;
        }
        rate = new_rate;
        progress_update(&run->progress, done + 1);
    }
    return print_state(run, true) ? STATUS_OK : STATUS_BAD_INPUT;
}

static Value *read_script(const char *path, Arena *values, carom_error *error)
{
    Buffer text = {0};
    Value *script =
        file_read(path, &text, error) ? value_parse(values, text.items, text.count, ENCODING_JSON, error) : NULL;
    array_free(&text);
    if (!script || script->type == VALUE_ARRAY)
        return script;
    fail(error, CAROM_ERROR_INVALID, "", "must be a list of a script's entries, as [{\"time\": 0, \"op\": …}]");
    return NULL;
}

static int step_into_table(Run *run)
{
    run->table.columns = run->options->csv;
    int status = csv_table_begin(&run->table, run->simulation);
    status = status == STATUS_OK ? step_all(run) : status;
    progress_hide(&run->progress);
    int verdict = csv_table_end(&run->table, status == STATUS_OK);
    return status == STATUS_OK ? verdict : status;
}

static int run_scene(const void *given, WordList arguments)
{
    const RunOptions *options = given;
    SimulationOptions simulation_options = {WIDEST_LIMITS, .single_use = true, .mesh_readers = &mesh_readers,
                                            .rules_engine = &lua_engine};
    if (options->has_seconds == options->has_ticks)
        return complain_of_call(&run_command, "give one of --seconds and --ticks");
    if (options->stats && options->csv.count)
        return complain_of_call(&run_command, "give only one of --stats and --csv");
    if (!simd_from_environment(&simulation_options.simd))
        return STATUS_WRONG_CALL;

    Run run = {options, arguments.items[0], thread_count(options->threads), .outcome.silent = true};
    carom_error error;
    Arena values = {0};
    if (options->script && !(simulation_options.more_script = read_script(options->script, &values, &error))) {
        arena_free(&values);
        return complain_of_input(options->script, &error);
    }
    double start = clock_now();
    run.simulation = simulation_load_file(run.path, &simulation_options, &error);
    run.stats.load_ms = 1000 * (clock_now() - start);
    arena_free(&values);
    if (!run.simulation)
        return complain_of_input(run.path, &error);
    run.jobs = carom_jobs_create(run.threads, NULL);
    int status = options->csv.count ? step_into_table(&run) : step_all(&run);
    progress_hide(&run.progress);
    if (run.jobs)
        carom_jobs_destroy(run.jobs);
    simulation_destroy(run.simulation);
    outcome_clear(&run.outcome);
    drop_errors(&run);
    run_stats_free(&run.stats);
    return status;
}

#define AT(member) offsetof(RunOptions, member)

static const Flag run_flags[] = {
    {"seconds", FLAG_REAL, AT(seconds), "S", .help = "How long to simulate, rounded to a tick", .high = 1e9,
     .given_offset = AT(has_seconds)},
    {"ticks", FLAG_INTEGER, AT(ticks), "N", .help = "How many ticks to simulate", .given_offset = AT(has_ticks)},
    {"every", FLAG_INTEGER, AT(every), "K", .help = "Also print at the start and every K ticks", .low = 1},
    {"script", FLAG_TEXT, AT(script), "FILE", .help = "More entries for the scene's script, such as players' inputs"},
    THREADS_FLAG(AT(threads)),
    {"stats", FLAG_SWITCH, AT(stats), .help = "Add times and memory to the last line, and leave the events out"},
    {"csv", FLAG_LIST, AT(csv), "COLUMNS", .help = "Print these quantities as CSV, by default at every tick"},
    {0},
};

const Command run_command = {
    .name = "run",
    .usage = "SCENE (--seconds S | --ticks N) [FLAG…]",
    .summary = "Steps a scene as fast as it can, and prints its state as JSON or CSV.",
    .details = "A SCENE of - is standard input. CAROM_SIMD=portable|avx2|avx512 picks the instruction set.",
    .examples = "carom run scene.json --seconds 5\n"
                "carom run scene.json --ticks 600 --every 60 | jq '.bodies[0].position'\n"
                "carom run scene.json --seconds 5 --csv time,energy,ball.position.y > ball.csv\n"
                "curl -s http://127.0.0.1:8080/worlds/playground | carom run - --seconds 1 --stats\n",
    .flags = run_flags,
    .options_size = sizeof(RunOptions),
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run_scene,
};
