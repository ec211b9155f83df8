// Makes a history again from what a store kept.
#include "protocol/history/checkpoint.h"
#include "protocol/history/inside.h"
#include "protocol/history/storage.h"

enum { KEYFRAME_SECONDS = 20 }; // between the checkpoints that are decoded for rewinding

static bool restore(history *self, stored_history *stored, size_t index, bool *exact, problem *why)
{
    encoded_value bytes;
    return stored->fetch_checkpoint(stored->context, stored->checkpoints.items[index].position, &bytes, why) &&
           checkpoint_decode(self->world, bytes, &stored->meshes, exact, why);
}

static void add_keyframe(history *self, const stored_history *stored, size_t index, snapshot *state)
{
    timeline_add_keyframe(&self->past, stored->checkpoints.items[index].position, state, false);
}

// The first checkpoint starts the replay file, and a few of the last minute keep a rewind short.
static bool restore_earlier(history *self, stored_history *stored, problem *why)
{
    const checkpoint_place *places = stored->checkpoints.items;
    size_t last = stored->checkpoints.count - 1;
    double rate = self->past.rate;
    for (size_t i = 0; i < last; i++) {
        bool recent = (double)(places[last].tick - places[i + 1].tick) < REWIND_SECONDS * rate;
        if (i > 0 &&
            (!recent || (double)(places[i].tick - timeline_last(&self->past)->state->tick) < KEYFRAME_SECONDS * rate))
            continue;
        bool exact = false;
        if (!restore(self, stored, i, &exact, why))
            return false;
        add_keyframe(self, stored, i, snapshot_take(self->world));
    }
    return true;
}

static bool play_rest(history *self, stored_history *stored, problem *why)
{
    uint64_t first = stored->checkpoints.items[0].position;
    journal_player player = {stored->journal, timeline_last(&self->past)->position - first, .archive = &stored->meshes};
    outcome unseen = {.silent = true};
    bool played = true;
    while (played && !journal_has_ended(&player)) {
        played = journal_play(&player, self->world, NULL, &unseen, why);
        outcome_clear(&unseen);
    }
    list_free(&player.scratch);
    self->position = first + stored->journal.size;
    self->newest_tick = history_tick(self);
    return played;
}

static bool resume(history *self, stored_history *stored, problem *why)
{
    size_t last = stored->checkpoints.count - 1;
    bool exact = false;
    if (!restore(self, stored, last, &exact, why))
        return false;
    snapshot *latest = snapshot_take(self->world);
    bool restored = !exact || restore_earlier(self, stored, why);
    add_keyframe(self, stored, last, latest);
    if (!restored)
        return false;
    snapshot_restore(self->world, latest);
    if (!play_rest(self, stored, why))
        return false;

    self->stored = (storage_cursor){.has_origin = true, .has_past = exact, .position = self->position};
    if (exact) {
        buffer_append(&self->past.journal, stored->journal.bytes, stored->journal.size);
        list_each (keyframe, frame, &self->past.keyframes)
            mesh_list_include_all(&frame->meshes, &stored->meshes);
    } else { // another release's past would not play the same
        timeline_clear(&self->past);
    }
    timeline_add_keyframe(&self->past, self->position, snapshot_take(self->world), false);
    return true;
}

history *history_resume(stored_history *stored, const simulation_options *options, size_t memory, problem *why)
{
    // A stored world opens even if it is over the limits of today, which then hold for what comes.
    simulation_options widest = {WIDEST_LIMITS, .simd = options->simd};
    simulation *world = checkpoint_open_origin(stored->origin, &stored->meshes, &widest, why);
    if (!world)
        return NULL;
    history *self = history_start(world, memory);
    if (!resume(self, stored, why)) {
        history_destroy(self);
        return NULL;
    }
    outcome unseen = {.silent = true};
    world->input_limits = options->limits;
    self->resets = world->resets;
    self->unsettled = true;
    history_settle(self, &unseen);
    outcome_clear(&unseen);
    return self;
}
