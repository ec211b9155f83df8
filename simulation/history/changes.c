// Decides what a store should take from a history, and when.
#include <math.h>

#include "simulation/history/history_internal.h"
#include "simulation/history/storage.h"

// A crash loses the steps since the journal was last stored, and a restart plays those since the last checkpoint.
static const double JOURNAL_SECONDS = 0.4, CHECKPOINT_SECONDS = 5, QUIET_CHECKPOINT_SECONDS = 120;
static const double CHECKPOINT_BYTES_A_SECOND = 4e6; // at most, so that a large world leaves the disk to the others

static bool wants_checkpoint(const History *history, double now, SaveEffort effort)
{
    const StorageCursor *stored = &history->stored;
    if (!stored->has_past || stored->jumped)
        return true;
    if (effort == SAVE_SPARINGLY || stored->checkpoint_position == history->position)
        return false;
    double writing = (double)timeline_last(&history->timeline)->state->bytes / CHECKPOINT_BYTES_A_SECOND;
    double period = fmax(stored->eventful ? CHECKPOINT_SECONDS : QUIET_CHECKPOINT_SECONDS, writing);
    return effort == SAVE_EVERYTHING || now - stored->checkpoint_time >= period;
}

static bool wants_journal(const History *history, double now, SaveEffort effort)
{
    const StorageCursor *stored = &history->stored;
    bool stands_still = history->world->paused && !history->stepping;
    return stored->position < history->position &&
           (stored->has_promise || stands_still || effort == SAVE_EVERYTHING || now - stored->time >= JOURNAL_SECONDS);
}

static void start_over(History *history, HistoryChanges *changes)
{
    StorageCursor *stored = &history->stored;
    if (!stored->has_origin) {
        const Scene *origin = &history->world->origin;
        buffer_append(&changes->origin, origin->source.items, origin->source.count);
        mesh_list_include_all(&changes->origin_meshes, &origin->meshes);
    }
    changes->drops_past = changes->is_promised = true;
    stored->position = history->position;
    stored->has_origin = stored->has_past = true;
}

bool history_take_changes(History *history, double now, SaveEffort effort, HistoryChanges *changes)
{
    StorageCursor *stored = &history->stored;
    stored->has_past &= stored->position >= timeline_start(&history->timeline);
    bool checkpoint = wants_checkpoint(history, now, effort);
    if (!checkpoint && !wants_journal(history, now, effort))
        return false;

    *changes = (HistoryChanges){.drops_future = stored->jumped,
                                .start = timeline_start(&history->timeline),
                                .is_promised = stored->has_promise,
                                .last_client = history->last_client};
    if (!stored->has_past)
        start_over(history, changes);
    changes->from = stored->position;
    EncodedValue fresh = timeline_slice(&history->timeline, stored->position, history->position);
    buffer_append(&changes->journal, fresh.bytes, fresh.size);
    timeline_gather_meshes(&history->timeline, stored->position, &changes->meshes);
    stored->position = history->position;
    stored->time = now;
    stored->has_promise = stored->jumped = false;
    if (checkpoint) {
        changes->checkpoint =
            history->rewinding ? snapshot_retain(history->before_rewind) : snapshot_take(history->world);
        stored->checkpoint_position = history->position;
        stored->checkpoint_time = now;
        stored->eventful = false;
    }
    return true;
}

void history_changes_free(HistoryChanges *changes)
{
    array_free(&changes->origin);
    mesh_list_free(&changes->origin_meshes);
    array_free(&changes->journal);
    mesh_list_free(&changes->meshes);
    snapshot_release(changes->checkpoint);
}

uint64_t *history_ticket(History *history)
{
    return &history->stored.ticket;
}
