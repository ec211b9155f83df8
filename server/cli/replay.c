// `carom replay`: steps a world's history again, and checks that it turns out the same.
#include <stdio.h>

#include "protocol/base/file.h"
#include "server/cli/commands.h"
#include "server/cli/progress.h"
#include "server/cli/state_line.h"
#include "server/cli/stepping.h"
#include "simulation/history/replay.h"

typedef struct {
    uint64_t every, threads;
} ReplayOptions;

static void print_state(const Simulation *simulation, Outcome *outcome, Progress *progress)
{
    Writer line;
    progress_make_way(progress);
    state_line_begin(&line, simulation, outcome, true);
    state_line_print(&line);
    outcome_clear(outcome);
}

static bool play(Replay *replay, const ReplayOptions *options, carom_error *error)
{
    JournalPlayer *player = &replay->player;
    carom_jobs *jobs = carom_jobs_create(thread_count(options->threads), NULL);
    Progress progress = progress_start("ticks", replay->content.ticks);
    Outcome outcome = {.silent = true};
    simulation_report_contacts(replay->simulation, true);
    bool played = true;
    for (uint64_t printed = UINT64_MAX; played && !journal_has_ended(player) && !ferror(stdout);) {
        if (options->every && player->steps % options->every == 0 && player->steps != printed &&
            player->steps < replay->content.ticks) {
            print_state(replay->simulation, &outcome, &progress);
            printed = player->steps;
        }
        played = journal_play(player, replay->simulation, jobs, &outcome, error);
        progress_update(&progress, player->steps);
    }
    if (played)
        print_state(replay->simulation, &outcome, &progress);
    progress_hide(&progress);
    outcome_clear(&outcome);
    if (jobs)
        carom_jobs_destroy(jobs);
    return played;
}

static int replay_file(const void *options, WordList arguments)
{
    const char *path = arguments.items[0];
    SimulationOptions simulation_options = {.limits = WIDEST_LIMITS};
    if (!simd_from_environment(&simulation_options.simd))
        return STATUS_WRONG_CALL;
    Buffer bytes = {0};
    Replay replay = {0};
    carom_error error;
    bool opened =
        file_read(path, &bytes, &error) && replay_open(&replay, bytes.items, bytes.count, &simulation_options, &error);
    array_free(&bytes);
    bool same = opened && play(&replay, options, &error) && replay_check(&replay, &error);
    replay_close(&replay);
    return same ? STATUS_OK : complain_of_input(path, &error);
}

static const Flag replay_flags[] = {
    {"every", FLAG_INTEGER, offsetof(ReplayOptions, every), "K", .help = "Also print at the start and every K ticks",
     .low = 1},
    THREADS_FLAG(offsetof(ReplayOptions, threads)),
    {0},
};

const Command replay_command = {
    .name = "replay",
    .usage = "FILE [FLAG…]",
    .summary = "Steps a world's history again, and prints what `run` prints.",
    .details = "If it turns out differently, it names the first tick whose hash differs and exits with 1.",
    .examples = "curl -H \"Authorization: Bearer $CAROM_ADMIN_TOKEN\" -o bug.carom \\\n"
                "  http://127.0.0.1:8080/worlds/playground/history\n"
                "carom replay bug.carom --every 60\n",
    .flags = replay_flags,
    .options_size = sizeof(ReplayOptions),
    .min_arguments = 1,
    .max_arguments = 1,
    .run = replay_file,
};
