#include "simulation/history/changes.h"

#include <assert.h>
#include <math.h>

#include "simulation/history/history_internal.h"

// Seconds between writes of the journal, which is as much motion as a crash can lose.
static const double JOURNAL_PERIOD = 0.4;

// Seconds between checkpoints, which is as much as a restart must step again. Steps in which nothing moves are cheap.
static const double CHECKPOINT_PERIOD = 5, QUIET_CHECKPOINT_PERIOD = 120;

// Bytes a second that one world's checkpoints may take, so that a large world leaves the disk to the others.
static const double CHECKPOINT_BANDWIDTH = 4e6;

static bool wants_checkpoint(const History *history, double now, SaveEffort effort)
{
    const StoreCursor *cursor = &history->cursor;
    if (!cursor->has_past || cursor->was_rewound)
        return true;
    if (cursor->checkpoint_position == history->position)
        return false;
    double writing_seconds = (double)timeline_last(&history->timeline)->snapshot->bytes / CHECKPOINT_BANDWIDTH;
    double period = fmax(cursor->eventful ? CHECKPOINT_PERIOD : QUIET_CHECKPOINT_PERIOD, writing_seconds);
    return effort == SAVE_EVERYTHING || cursor->needs_checkpoint || now - cursor->checkpoint_time >= period;
}

// A paused world gets no further call until it changes again, so it cannot wait for the period.
static bool wants_journal(const History *history, double now, SaveEffort effort)
{
    const StoreCursor *cursor = &history->cursor;
    bool stands_still = history->simulation->paused && !history->stepping;
    return cursor->position < history->position &&
           (effort != SAVE_AS_DUE || stands_still || now - cursor->journal_time >= JOURNAL_PERIOD);
}

// Replaces the stored past with all that the timeline holds.
static void start_over(History *history, HistoryChanges *changes)
{
    StoreCursor *cursor = &history->cursor;
    if (!cursor->has_origin) {
        const Scene *origin = &history->simulation->origin;
        buffer_append(&changes->origin, origin->source.items, origin->source.count);
        mesh_list_include_all(&changes->origin_meshes, &origin->meshes);
    }
    const Keyframe *first = history->timeline.keyframes.items;
    if (first->position < history->position)
        changes->first_checkpoint = snapshot_retain(first->snapshot);
    changes->drops_past = true;
    cursor->position = first->position;
    cursor->has_origin = cursor->has_past = true;
}

bool history_take_changes(History *history, double now, SaveEffort effort, HistoryChanges *changes)
{
    assert(!history->rewinding);
    StoreCursor *cursor = &history->cursor;
    uint64_t start = timeline_start(&history->timeline);
    cursor->has_past &= cursor->position >= start; // otherwise the stored journal would have a gap
    bool takes_checkpoint = wants_checkpoint(history, now, effort);
    if (!takes_checkpoint && !wants_journal(history, now, effort))
        return false;

    *changes =
        (HistoryChanges){.drops_future = cursor->was_rewound, .start = start, .last_client = history->last_client};
    if (!cursor->has_past)
        start_over(history, changes);
    changes->from = cursor->position;
    EncodedValue journal = timeline_slice(&history->timeline, cursor->position, history->position);
    buffer_append(&changes->journal, journal.bytes, journal.size);
    timeline_gather_meshes(&history->timeline, cursor->position, &changes->meshes);
    cursor->position = history->position;
    cursor->journal_time = now;
    cursor->was_rewound = false;
    if (takes_checkpoint) {
        changes->checkpoint = snapshot_take(history->simulation);
        cursor->checkpoint_position = history->position;
        cursor->checkpoint_time = now;
        cursor->eventful = cursor->needs_checkpoint = false;
        cursor->new_pieces = (IdRange){0};
    }
    return true;
}

void history_changes_free(HistoryChanges *changes)
{
    array_free(&changes->origin);
    mesh_list_free(&changes->origin_meshes);
    snapshot_release(changes->first_checkpoint);
    array_free(&changes->journal);
    mesh_list_free(&changes->meshes);
    snapshot_release(changes->checkpoint);
}
