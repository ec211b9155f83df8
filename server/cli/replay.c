// `carom replay`: steps a world's history again, and checks that it turns out the same.
#include <inttypes.h>
#include <stdio.h>

#include "protocol/base/file.h"
#include "protocol/history/replay.h"
#include "server/cli/commands.h"
#include "server/cli/progress.h"
#include "server/cli/state_line.h"
#include "server/cli/stepping.h"

typedef struct {
    uint64_t every, threads;
} replay_options;

static void print_state(const simulation *world, outcome *since, progress *bar)
{
    writer line;
    progress_make_way(bar);
    state_line_begin(&line, world, since, true);
    state_line_print(&line);
    outcome_clear(since);
}

static bool play(replay *film, const replay_options *options, problem *why)
{
    journal_player *player = &film->player;
    carom_jobs *jobs = carom_jobs_create(thread_count(options->threads), NULL);
    progress bar = progress_start("ticks", film->ticks);
    outcome since = {.silent = true};
    simulation_report_contacts(film->world, true);
    bool played = true;
    for (uint64_t printed = UINT64_MAX; played && !journal_has_ended(player) && !ferror(stdout);) {
        if (options->every && player->steps % options->every == 0 && player->steps != printed &&
            player->steps < film->ticks) {
            print_state(film->world, &since, &bar);
            printed = player->steps;
        }
        played = journal_play(player, film->world, jobs, &since, why);
        progress_update(&bar, player->steps);
    }
    if (played)
        print_state(film->world, &since, &bar);
    progress_hide(&bar);
    outcome_clear(&since);
    if (jobs)
        carom_jobs_destroy(jobs);
    return played;
}

static bool compare(const replay *film, problem *why)
{
    const carom_world *physics = simulation_physics(film->world);
    uint64_t tick = film->player.first_difference;
    if (!tick && (!film->hash || strtoull(film->hash, NULL, 16) == carom_world_hash(physics)))
        return true;
    tick = tick ? tick : carom_world_definition(physics).tick;
    if (film->exact)
        return refuse(why, PROBLEM_INVALID, "", "tick %" PRIu64 " is the first whose hash differs from the recording",
                      tick);
    return refuse(why, PROBLEM_INVALID, "",
                  "tick %" PRIu64
                  " is the first whose hash differs from the recording, which another build of Carom (%s) made",
                  tick, film->release);
}

static int replay_file(const void *options, word_list arguments)
{
    const char *path = arguments.items[0];
    simulation_options loading = {.limits = WIDEST_LIMITS};
    if (!simd_from_environment(&loading.simd))
        return STATUS_WRONG_CALL;
    buffer bytes = {0};
    replay film = {0};
    problem why;
    bool opened = file_read(path, &bytes, &why) && replay_open(&film, bytes.items, bytes.count, &loading, &why);
    list_free(&bytes);
    bool same = opened && play(&film, options, &why) && compare(&film, &why);
    replay_close(&film);
    return same ? STATUS_OK : complain_of_input(path, &why);
}

static const flag replay_flags[] = {
    {"every", FLAG_INTEGER, offsetof(replay_options, every), "K", .help = "Also print at the start and every K ticks",
     .low = 1},
    THREADS_FLAG(offsetof(replay_options, threads)),
    {0},
};

const command replay_command = {
    .name = "replay",
    .usage = "FILE [FLAG…]",
    .summary = "Steps a world's history again, and prints what `run` prints.",
    .details = "If it turns out differently, it names the first tick whose hash differs and exits with 1.",
    .examples = "curl -o bug.carom http://127.0.0.1:8080/worlds/playground/history\n"
                "carom replay bug.carom --every 60\n",
    .flags = replay_flags,
    .options_size = sizeof(replay_options),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = replay_file,
};
