// Decides what a store should take from a history, and when.
#include <math.h>

#include "protocol/history/inside.h"
#include "protocol/history/storage.h"

// A crash loses the steps since the journal was last stored, and a restart plays those since the last checkpoint.
static const double JOURNAL_SECONDS = 0.4, CHECKPOINT_SECONDS = 5, QUIET_CHECKPOINT_SECONDS = 120;
static const double CHECKPOINT_BYTES_A_SECOND = 4e6; // at most, so that a large world leaves the disk to the others

static bool wants_checkpoint(const history *self, double now, save_effort effort)
{
    const storage_cursor *stored = &self->stored;
    if (!stored->has_past || stored->jumped)
        return true;
    if (effort == SAVE_SPARINGLY || stored->checkpoint_position == self->position)
        return false;
    double writing = (double)timeline_last(&self->past)->state->bytes / CHECKPOINT_BYTES_A_SECOND;
    double period = fmax(stored->eventful ? CHECKPOINT_SECONDS : QUIET_CHECKPOINT_SECONDS, writing);
    return effort == SAVE_EVERYTHING || now - stored->checkpoint_time >= period;
}

static bool wants_journal(const history *self, double now, save_effort effort)
{
    const storage_cursor *stored = &self->stored;
    bool stands_still = self->world->paused && !self->stepping;
    return stored->position < self->position &&
           (stored->has_promise || stands_still || effort == SAVE_EVERYTHING || now - stored->time >= JOURNAL_SECONDS);
}

static void start_over(history *self, history_changes *changes)
{
    storage_cursor *stored = &self->stored;
    if (!stored->has_origin) {
        const scene *origin = &self->world->origin;
        buffer_append(&changes->origin, origin->source.items, origin->source.count);
        mesh_list_include_all(&changes->origin_meshes, &origin->meshes);
    }
    changes->drops_past = changes->is_promised = true;
    stored->position = self->position;
    stored->has_origin = stored->has_past = true;
}

bool history_take_changes(history *past, double now, save_effort effort, history_changes *changes)
{
    storage_cursor *stored = &past->stored;
    stored->has_past &= stored->position >= timeline_start(&past->past);
    bool checkpoint = wants_checkpoint(past, now, effort);
    if (!checkpoint && !wants_journal(past, now, effort))
        return false;

    *changes = (history_changes){.drops_future = stored->jumped,
                                 .start = timeline_start(&past->past),
                                 .is_promised = stored->has_promise,
                                 .last_client = past->last_client};
    if (!stored->has_past)
        start_over(past, changes);
    changes->from = stored->position;
    encoded_value fresh = timeline_slice(&past->past, stored->position, past->position);
    buffer_append(&changes->journal, fresh.bytes, fresh.size);
    timeline_gather_meshes(&past->past, stored->position, &changes->meshes);
    stored->position = past->position;
    stored->time = now;
    stored->has_promise = stored->jumped = false;
    if (checkpoint) {
        changes->checkpoint = past->rewinding ? snapshot_retain(past->before_rewind) : snapshot_take(past->world);
        stored->checkpoint_position = past->position;
        stored->checkpoint_time = now;
        stored->eventful = false;
    }
    return true;
}

void history_changes_free(history_changes *changes)
{
    list_free(&changes->origin);
    mesh_list_free(&changes->origin_meshes);
    list_free(&changes->journal);
    mesh_list_free(&changes->meshes);
    snapshot_release(changes->checkpoint);
}

uint64_t *history_ticket(history *past)
{
    return &past->stored.ticket;
}
