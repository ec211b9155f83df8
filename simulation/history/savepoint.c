#include "simulation/history/savepoint.h"

#include <assert.h>

#include "simulation/history/history_internal.h"
#include "simulation/state/notices.h"

// Savepoints that have no copy of their own need the timeline to reach back to them.
static void pin_timeline(History *history)
{
    history->timeline.pinned_position = UINT64_MAX;
    array_each (const Savepoint, savepoint, &history->savepoints)
        if (!savepoint->timeline.keyframes.count && savepoint->position < history->timeline.pinned_position)
            history->timeline.pinned_position = savepoint->position;
}

void history_add_savepoint(History *history)
{
    assert(!history->rewinding);
    Savepoint savepoint = {.position = history->position,
                           .journal_end = timeline_end(&history->timeline),
                           .newest_tick = history->newest_tick,
                           .change_count = history->change_count,
                           .speed = history->simulation->speed,
                           .paused = history->simulation->paused,
                           .unsettled = history->unsettled,
                           .holds = holds_copy(history->unsettled ? &history->holds : &history->simulation->holds),
                           .cursor = history->cursor};
    array_push(&history->savepoints, savepoint);
    pin_timeline(history);
}

bool history_changed_since_savepoint(const History *history)
{
    assert(history->savepoints.count > 0);
    return history->change_count != history->savepoints.items[history->savepoints.count - 1].change_count;
}

static void drop_savepoints(History *history, uint32_t first, uint32_t count)
{
    assert(first + count <= history->savepoints.count);
    if (!count)
        return;
    for (uint32_t i = first; i < first + count; i++) {
        array_free(&history->savepoints.items[i].holds);
        timeline_clear(&history->savepoints.items[i].timeline);
    }
    array_erase(&history->savepoints, first, count);
    pin_timeline(history);
}

void history_drop_newest_savepoint(History *history)
{
    assert(history->savepoints.count > 0);
    drop_savepoints(history, history->savepoints.count - 1, 1);
}

void history_drop_oldest_savepoints(History *history, uint32_t count)
{
    drop_savepoints(history, 0, count);
}

void history_preserve_savepoints(History *history)
{
    array_each (Savepoint, savepoint, &history->savepoints)
        if (!savepoint->timeline.keyframes.count)
            savepoint->timeline = timeline_copy(&history->timeline);
    pin_timeline(history);
}

static void replay_to(History *history, uint64_t position, carom_jobs *jobs)
{
    Keyframe *keyframe = timeline_keyframe_at(&history->timeline, position);
    snapshot_restore(history->simulation, keyframe->snapshot);
    JournalPlayer player = {timeline_slice(&history->timeline, keyframe->position, position),
                            .archive = &keyframe->meshes};
    carom_error error;
    bool played = journal_play_rest(&player, history->simulation, jobs, &error);
    assert(played);
    (void)played;
    array_free(&player.scratch);
    history->position = position;
}

void history_roll_back(History *history, carom_jobs *jobs, Outcome *outcome)
{
    assert(history->savepoints.count > 0 && !history_is_busy(history));
    Savepoint *savepoint = history->savepoints.items;
    if (savepoint->timeline.keyframes.count) {
        timeline_clear(&history->timeline);
        history->timeline = savepoint->timeline;
        savepoint->timeline = (Timeline){0};
    }
    timeline_truncate(&history->timeline, savepoint->journal_end);
    replay_to(history, savepoint->position, jobs);
    history->simulation->paused = savepoint->paused;
    history->simulation->speed = savepoint->speed;
    history->newest_tick = savepoint->newest_tick;
    history->cursor = savepoint->cursor;

    array_free(&history->holds);
    history->holds = holds_copy(&savepoint->holds);
    array_each (Hold, hold, &history->holds)
        hold->id = id_list_has(&history->clients, hold->client) ? hold->id : 0;
    bool was_scrubbing = savepoint->unsettled;
    drop_savepoints(history, 0, history->savepoints.count);

    Outcome unseen = {.silent = true};
    history->unsettled = true;
    if (!was_scrubbing)
        history_settle(history, &unseen);
    outcome_clear(&unseen);
    notice_afresh(outcome);
}
