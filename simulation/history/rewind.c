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
    double speed = simulation->speed;
    snapshot_restore(simulation, keyframe->snapshot);
    simulation->paused = paused;
    simulation->speed = speed;
    history->player = (JournalPlayer){
        timeline_slice(&history->timeline, timeline_start(&history->timeline), timeline_end(&history->timeline)),
        keyframe->position - timeline_start(&history->timeline), &keyframe->meshes, .scratch = history->player.scratch};
    operation->under_way = history->rewinding = history->unsettled = true;
    return true;
}

static void play_record(JournalPlayer *player, Simulation *simulation, carom_jobs *jobs)
{
    Outcome unseen = {.silent = true};
    carom_error error;
    bool paused = simulation->paused;
    double speed = simulation->speed;
    if (!journal_play(player, simulation, jobs, &unseen, &error))
        player->offset = player->journal.size;
    // A rewind keeps these, whatever the operations that it plays again set.
    simulation->paused = paused;
    simulation->speed = speed;
    outcome_clear(&unseen);
}

static void play_one_tick(JournalPlayer *player, Simulation *simulation, carom_jobs *jobs)
{
    for (uint64_t steps = player->steps;
         steps == player->steps ? !journal_has_ended(player) : journal_tick_goes_on(player);)
        play_record(player, simulation, jobs);
}

static void play_edits(JournalPlayer *player, Simulation *simulation)
{
    while (journal_is_between_ticks(player))
        play_record(player, simulation, NULL);
}

void history_write_start(History *history, Writer *out)
{
    assert(!history->rewinding);
    Simulation *simulation = history->simulation;
    Timeline *timeline = &history->timeline;
    Snapshot *present = snapshot_take(simulation);
    uint32_t queued = simulation->rules_host.queue.count;
    JournalPlayer player = {timeline_slice(timeline, timeline_start(timeline), timeline_end(timeline)),
                            .archive = &timeline->keyframes.items[0].meshes};
    snapshot_restore(simulation, timeline->keyframes.items[0].snapshot);
    play_edits(&player, simulation);
    simulation_write_scene(simulation, out);
    snapshot_restore(simulation, present);
    snapshot_release(present);
    rules_truncate_queue(simulation, queued);
}

bool history_rewind(History *history, Operation *operation, carom_jobs *jobs, Outcome *outcome)
{
    if (!operation->under_way && !begin_rewind(history, operation))
        return true;
    uint64_t tick = operation->item.clock.ticks;
    if (history_tick(history) < tick)
        play_one_tick(&history->player, history->simulation, jobs);
    if (history_tick(history) < tick && !journal_has_ended(&history->player))
        return false;
    if (operation->item.clock.with_edits)
        play_edits(&history->player, history->simulation);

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
