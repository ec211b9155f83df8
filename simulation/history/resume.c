#include "simulation/history/resume.h"

#include <assert.h>
#include <inttypes.h>

#include "simulation/history/checkpoint.h"
#include "simulation/history/history_internal.h"
#include "simulation/history/recovery.h"
#include "simulation/history/replay.h"

// Seconds between the checkpoints that become keyframes. Decoding one takes as long as loading its scene.
enum { KEYFRAME_SPACING = 20 };

typedef struct {
    History *history;
    StoredHistory *stored;
    ResumeReport *report;
} Resumption;

// `inexact` is set if the state comes from the checkpoint's scene alone.
static bool decode(const Resumption *resumption, size_t index, carom_error *inexact, carom_error *error)
{
    StoredHistory *stored = resumption->stored;
    EncodedValue bytes;
    return stored->fetch_checkpoint(stored->context, stored->checkpoints.items[index].position, &bytes, error) &&
           checkpoint_decode(resumption->history->simulation, bytes, &stored->meshes, inexact, error);
}

static EncodedValue journal_from(const StoredHistory *stored, uint64_t position)
{
    size_t offset = position - stored->checkpoints.items[0].position;
    assert(offset <= stored->journal.size);
    size_t size = stored->journal.size - offset;
    return (EncodedValue){size ? (const char *)stored->journal.bytes + offset : NULL, size};
}

// The first checkpoint starts the history file, and a few of the last minute keep a rewind short.
static bool is_wanted_as_keyframe(const Resumption *resumption, size_t index)
{
    const Timeline *timeline = &resumption->history->timeline;
    if (!timeline->keyframes.count)
        return true;
    const CheckpointIndex *checkpoints = resumption->stored->checkpoints.items;
    uint64_t newest_tick = checkpoints[resumption->stored->checkpoints.count - 1].tick;
    double seconds_to_end = (double)(newest_tick - checkpoints[index + 1].tick) / timeline->rate;
    double seconds_since = (double)(checkpoints[index].tick - timeline_last(timeline)->snapshot->tick) / timeline->rate;
    return seconds_to_end < REWIND_SECONDS && seconds_since >= KEYFRAME_SPACING;
}

// A checkpoint that cannot be restored exactly is passed over. That shortens the history only if it is the first.
static void add_earlier_keyframes(const Resumption *resumption)
{
    History *history = resumption->history;
    for (size_t i = 0; i + 1 < resumption->stored->checkpoints.count; i++) {
        if (!is_wanted_as_keyframe(resumption, i))
            continue;
        carom_error error = {0};
        if (decode(resumption, i, &error, &error) && !error.code)
            timeline_add_keyframe(&history->timeline, resumption->stored->checkpoints.items[i].position,
                                  snapshot_take(history->simulation), false);
        else if (i == 0)
            resumption->report->loss = error;
    }
}

// Sets `difference` if the journal does not turn out as recorded.
static bool play_exactly(const Resumption *resumption, EncodedValue journal, carom_error *difference,
                         carom_error *error)
{
    JournalPlayer player = {journal, .archive = &resumption->stored->meshes};
    bool played = journal_play_rest(&player, resumption->history->simulation, NULL, error);
    array_free(&player.scratch);
    if (player.first_difference)
        fail(difference, CAROM_ERROR_INVALID, "", "tick %" PRIu64 " does not repeat with this build's physics",
             player.first_difference);
    return played;
}

// Takes `latest`, the last checkpoint's state, over.
static void rebuild_timeline(const Resumption *resumption, Snapshot *latest)
{
    History *history = resumption->history;
    const StoredHistory *stored = resumption->stored;
    Snapshot *present = snapshot_take(history->simulation);
    add_earlier_keyframes(resumption);
    snapshot_restore(history->simulation, present);
    timeline_add_keyframe(&history->timeline, stored->checkpoints.items[stored->checkpoints.count - 1].position, latest,
                          false);
    EncodedValue journal = journal_from(stored, timeline_start(&history->timeline));
    buffer_append(&history->timeline.journal, journal.bytes, journal.size);
    array_each (Keyframe, keyframe, &history->timeline.keyframes)
        mesh_list_include_all(&keyframe->meshes, &stored->meshes);
    timeline_add_keyframe(&history->timeline, history->position, present, false);
    history->cursor.has_past = true;
}

static void write_lost_history(const Resumption *resumption)
{
    const StoredHistory *stored = resumption->stored;
    const CheckpointIndex *first = stored->checkpoints.items;
    uint64_t tick = history_tick(resumption->history);
    ReplayContent content = {
        .ticks = tick > first->tick ? tick - first->tick : 0, .scene = stored->origin, .journal = stored->journal};
    carom_error error;
    if (stored->journal.size && stored->fetch_checkpoint(stored->context, first->position, &content.checkpoint, &error))
        replay_write(content, &stored->meshes, &resumption->report->lost_history);
}

static bool resume(const Resumption *resumption, carom_error *error)
{
    History *history = resumption->history;
    StoredHistory *stored = resumption->stored;
    carom_error *loss = &resumption->report->loss;
    size_t last = stored->checkpoints.count - 1;
    EncodedValue journal = journal_from(stored, stored->checkpoints.items[last].position);
    history->position = stored->checkpoints.items[0].position + stored->journal.size;
    history->cursor = (StoreCursor){.has_origin = true, .position = history->position};
    if (!decode(resumption, last, loss, error))
        return false;

    Snapshot *latest = snapshot_take(history->simulation);
    bool played = loss->code || play_exactly(resumption, journal, loss, error);
    if (played && !loss->code) {
        rebuild_timeline(resumption, snapshot_retain(latest));
    } else if (played) { // this build cannot repeat the past, so the timeline starts at the present
        snapshot_restore(history->simulation, latest);
        played =
            recovery_play(history->simulation, journal, &stored->meshes, &resumption->report->skipped_parts, error);
        timeline_add_keyframe(&history->timeline, history->position, snapshot_take(history->simulation), false);
    }
    snapshot_release(latest);
    if (played && loss->code)
        write_lost_history(resumption);
    return played;
}

History *history_resume(StoredHistory *stored, const SimulationOptions *options, size_t memory_cap,
                        ResumeReport *report, carom_error *error)
{
    assert(stored->checkpoints.count > 0);

    // A stored world opens even if it is over today's limits, which then hold for what comes.
    SimulationOptions widest = {WIDEST_LIMITS, .simd = options->simd, .mesh_readers = options->mesh_readers,
                                .total_size = options->total_size, .rules_engine = options->rules_engine};
    Simulation *simulation = checkpoint_open_origin(stored->origin, &stored->meshes, &widest, error);
    if (!simulation)
        return NULL;
    History *history = history_start(simulation, memory_cap);
    if (!resume(&(Resumption){history, stored, report}, error)) {
        history_destroy(history);
        return NULL;
    }
    simulation->input_limits = options->limits;
    history->resets = simulation->resets;
    history->unsettled = true;
    Outcome unseen = {.silent = true};
    history_settle(history, &unseen);
    outcome_clear(&unseen);
    return history;
}
