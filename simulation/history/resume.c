// Makes a history again from what a store kept.
#include "simulation/history/checkpoint.h"
#include "simulation/history/history_internal.h"
#include "simulation/history/storage.h"

enum { KEYFRAME_SECONDS = 20 }; // between the checkpoints that are decoded for rewinding

static bool restore(History *history, StoredHistory *stored, size_t index, bool *exact, carom_error *error)
{
    EncodedValue bytes;
    return stored->fetch_checkpoint(stored->context, stored->checkpoints.items[index].position, &bytes, error) &&
           checkpoint_decode(history->world, bytes, &stored->meshes, exact, error);
}

static void add_keyframe(History *history, const StoredHistory *stored, size_t index, Snapshot *snapshot)
{
    timeline_add_keyframe(&history->timeline, stored->checkpoints.items[index].position, snapshot, false);
}

// The first checkpoint starts the replay file, and a few of the last minute keep a rewind short.
static bool restore_earlier(History *history, StoredHistory *stored, carom_error *error)
{
    const CheckpointPlace *places = stored->checkpoints.items;
    size_t last = stored->checkpoints.count - 1;
    double rate = history->timeline.rate;
    for (size_t i = 0; i < last; i++) {
        bool recent = (double)(places[last].tick - places[i + 1].tick) < REWIND_SECONDS * rate;
        if (i > 0 && (!recent || (double)(places[i].tick - timeline_last(&history->timeline)->state->tick) <
                                     KEYFRAME_SECONDS * rate))
            continue;
        bool exact = false;
        if (!restore(history, stored, i, &exact, error))
            return false;
        add_keyframe(history, stored, i, snapshot_take(history->world));
    }
    return true;
}

static bool play_rest(History *history, StoredHistory *stored, carom_error *error)
{
    uint64_t first = stored->checkpoints.items[0].position;
    JournalPlayer player = {stored->journal, timeline_last(&history->timeline)->position - first,
                            .archive = &stored->meshes};
    Outcome unseen = {.silent = true};
    bool played = true;
    while (played && !journal_has_ended(&player)) {
        played = journal_play(&player, history->world, NULL, &unseen, error);
        outcome_clear(&unseen);
    }
    array_free(&player.scratch);
    history->position = first + stored->journal.size;
    history->newest_tick = history_tick(history);
    return played;
}

static bool resume(History *history, StoredHistory *stored, carom_error *error)
{
    size_t last = stored->checkpoints.count - 1;
    bool exact = false;
    if (!restore(history, stored, last, &exact, error))
        return false;
    Snapshot *latest = snapshot_take(history->world);
    bool restored = !exact || restore_earlier(history, stored, error);
    add_keyframe(history, stored, last, latest);
    if (!restored)
        return false;
    snapshot_restore(history->world, latest);
    if (!play_rest(history, stored, error))
        return false;

    history->stored = (StorageCursor){.has_origin = true, .has_past = exact, .position = history->position};
    if (exact) {
        buffer_append(&history->timeline.journal, stored->journal.bytes, stored->journal.size);
        array_each (Keyframe, keyframe, &history->timeline.keyframes)
            mesh_list_include_all(&keyframe->meshes, &stored->meshes);
    } else { // another release's past would not play the same
        timeline_clear(&history->timeline);
    }
    timeline_add_keyframe(&history->timeline, history->position, snapshot_take(history->world), false);
    return true;
}

History *history_resume(StoredHistory *stored, const SimulationOptions *options, size_t memory, carom_error *error)
{
    // A stored world opens even if it is over the limits of today, which then hold for what comes.
    SimulationOptions widest = {WIDEST_LIMITS, .simd = options->simd, .mesh_readers = options->mesh_readers};
    Simulation *simulation = checkpoint_open_origin(stored->origin, &stored->meshes, &widest, error);
    if (!simulation)
        return NULL;
    History *history = history_start(simulation, memory);
    if (!resume(history, stored, error)) {
        history_destroy(history);
        return NULL;
    }
    Outcome unseen = {.silent = true};
    simulation->input_limits = options->limits;
    history->resets = simulation->resets;
    history->unsettled = true;
    history_settle(history, &unseen);
    outcome_clear(&unseen);
    return history;
}
