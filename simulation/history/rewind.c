// Goes back to a tick: restores the keyframe before it, and plays the journal from there.
#include <inttypes.h>

#include "simulation/history/history_internal.h"
#include "simulation/state/notices.h"

uint64_t history_oldest_tick(const History *history)
{
    return timeline_oldest_tick(&history->timeline, history->newest_tick);
}

uint64_t history_newest_tick(const History *history)
{
    return history->newest_tick;
}

bool history_is_rewinding(const History *history)
{
    return history->rewinding;
}

static bool begin_rewind(History *history, Operation *operation)
{
    Simulation *simulation = history->simulation;
    uint64_t tick = operation->item.clock.ticks, oldest = history_oldest_tick(history);
    uint64_t newest = history->newest_tick;
    if (tick < oldest || tick > newest)
        return fail(&operation->error, CAROM_ERROR_INVALID, "tick",
                    "is %" PRIu64 ", but the history holds the ticks from %" PRIu64 " to %" PRIu64, tick, oldest,
                    newest);
    if (!history->unsettled) {
        array_free(&history->holds);
        history->holds = holds_copy(&simulation->holds);
    }
    Keyframe *keyframe = timeline_keyframe_for(&history->timeline, tick);
    bool paused = simulation->paused;
    snapshot_restore(simulation, keyframe->snapshot);
    simulation->paused = paused;
    history->player = (JournalPlayer){
        timeline_slice(&history->timeline, timeline_start(&history->timeline), timeline_end(&history->timeline)),
        keyframe->position - timeline_start(&history->timeline), &keyframe->meshes, .scratch = history->player.scratch};
    operation->under_way = history->rewinding = history->unsettled = true;
    return true;
}

// A rewind keeps `paused`, whatever the operations that it plays again set.
static void play_one_tick(History *history, carom_jobs *jobs)
{
    Outcome unseen = {.silent = true};
    carom_error error;
    bool paused = history->simulation->paused;
    for (uint64_t steps = history->player.steps;
         steps == history->player.steps && !journal_has_ended(&history->player);)
        if (!journal_play(&history->player, history->simulation, jobs, &unseen, &error))
            history->player.offset = history->player.journal.size;
    history->simulation->paused = paused;
    outcome_clear(&unseen);
}

bool history_rewind(History *history, Operation *operation, carom_jobs *jobs, Outcome *outcome)
{
    if (!operation->under_way && !begin_rewind(history, operation))
        return true;
    uint64_t tick = operation->item.clock.ticks;
    if (history_tick(history) < tick)
        play_one_tick(history, jobs);
    if (history_tick(history) < tick && !journal_has_ended(&history->player))
        return false;

    history->position = timeline_start(&history->timeline) + history->player.offset;
    history->change_count++;
    history->cursor.was_rewound = true;
    if (history->cursor.position > history->position)
        history->cursor.position = history->position;
    Outcome unseen = {.silent = true};
    if (!operation->item.clock.scrub)
        history_settle(history, &unseen);
    outcome_clear(&unseen);
    notice_afresh(outcome);
    history_finish(history, operation);
    return true;
}
