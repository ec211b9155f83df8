#include "simulation/history/timeline.h"

#include <assert.h>
#include <math.h>

enum {
    EVENTFUL_SECONDS = 1,    // between keyframes while things move
    QUIET_SECONDS = 30,      // between keyframes while nothing does, as such steps are quick to play again
    OLD_SECONDS = 120,       // between those that are too old to rewind to
    BYTES_PER_TRIANGLE = 64, // an estimate of a mesh's memory
};

// The shares of the memory cap that the journal and its meshes may take: since the last keyframe, and in all.
static const double SEGMENT_SHARE = 0.25, JOURNAL_SHARE = 0.5;

Timeline timeline_make(size_t memory_cap, double rate)
{
    assert(rate > 0);
    return (Timeline){memory_cap ? memory_cap : 1, rate, .pinned_position = UINT64_MAX};
}

Timeline timeline_copy(const Timeline *timeline)
{
    Timeline copy = timeline_make(timeline->memory_cap, timeline->rate);
    array_each (const Keyframe, keyframe, &timeline->keyframes) {
        timeline_add_keyframe(&copy, keyframe->position, snapshot_retain(keyframe->snapshot), keyframe->on_tick);
        mesh_list_include_all(&timeline_last(&copy)->meshes, &keyframe->meshes);
    }
    buffer_append(&copy.journal, timeline->journal.items, timeline->journal.count);
    return copy;
}

uint64_t timeline_start(const Timeline *timeline)
{
    assert(timeline->keyframes.count > 0);
    return timeline->keyframes.items[0].position;
}

uint64_t timeline_end(const Timeline *timeline)
{
    return timeline_start(timeline) + timeline->journal.count;
}

EncodedValue timeline_slice(const Timeline *timeline, uint64_t from, uint64_t to)
{
    assert(timeline_start(timeline) <= from && from <= to && to <= timeline_end(timeline));
    return (EncodedValue){from < to ? timeline->journal.items + (from - timeline_start(timeline)) : NULL, to - from};
}

Keyframe *timeline_last(const Timeline *timeline)
{
    assert(timeline->keyframes.count > 0);
    return &timeline->keyframes.items[timeline->keyframes.count - 1];
}

void timeline_add_keyframe(Timeline *timeline, uint64_t position, Snapshot *snapshot, bool on_tick)
{
    assert(!timeline->keyframes.count || timeline_last(timeline)->position <= position);
    array_push(&timeline->keyframes, (Keyframe){position, snapshot, .on_tick = on_tick});
}

static double seconds_since(const Timeline *timeline, size_t index, uint64_t tick)
{
    return ((double)tick - (double)timeline->keyframes.items[index].snapshot->tick) / timeline->rate;
}

static size_t mesh_bytes(const Keyframe *keyframe)
{
    size_t bytes = 0;
    array_each (const NamedMesh, mesh, &keyframe->meshes)
        bytes += BYTES_PER_TRIANGLE * mesh_triangles(mesh->mesh);
    return bytes;
}

// A large world takes keyframes less often, so that a minute of them fits.
bool timeline_wants_keyframe(const Timeline *timeline, uint64_t tick, bool eventful)
{
    const Keyframe *last = timeline_last(timeline);
    double period = (double)last->snapshot->bytes * REWIND_SECONDS / (double)timeline->memory_cap;
    period = fmin(fmax(period, eventful ? EVENTFUL_SECONDS : QUIET_SECONDS), REWIND_SECONDS);
    return seconds_since(timeline, timeline->keyframes.count - 1, tick) >= period ||
           (double)(timeline_end(timeline) - last->position + mesh_bytes(last)) >
               SEGMENT_SHARE * (double)timeline->memory_cap;
}

// The first keyframe takes its part of the journal with it. Any other leaves its part to the one before.
static void drop_keyframe(Timeline *timeline, size_t index)
{
    assert(index < timeline->keyframes.count && timeline->keyframes.count > 1);
    Keyframe *keyframe = &timeline->keyframes.items[index];
    if (index > 0)
        mesh_list_include_all(&keyframe[-1].meshes, &keyframe->meshes);
    else
        array_erase(&timeline->journal, 0, keyframe[1].position - keyframe->position);
    snapshot_release(keyframe->snapshot);
    mesh_list_free(&keyframe->meshes);
    array_erase(&timeline->keyframes, index, 1);
}

// The inner keyframe whose loss leaves the shortest gap.
static size_t least_needed(const Timeline *timeline)
{
    const Keyframe *keyframes = timeline->keyframes.items;
    size_t best = 1;
    for (size_t i = 2; i + 1 < timeline->keyframes.count; i++)
        if (keyframes[i + 1].snapshot->tick - keyframes[i - 1].snapshot->tick <
            keyframes[best + 1].snapshot->tick - keyframes[best - 1].snapshot->tick)
            best = i;
    return best;
}

static bool may_drop_first(const Timeline *timeline)
{
    return timeline->keyframes.count > 1 && timeline->keyframes.items[1].position <= timeline->pinned_position;
}

// Returns whether it dropped anything. The last minute is cut short only if its journal passes JOURNAL_SHARE.
static bool shrink(Timeline *timeline, uint64_t tick)
{
    size_t journal = timeline->journal.count, snapshots = 0;
    array_each (const Keyframe, keyframe, &timeline->keyframes) {
        journal += mesh_bytes(keyframe);
        snapshots += keyframe->snapshot->bytes;
    }
    // Older snapshots keep alive what the world has removed since. Only dropping the oldest frees that.
    journal +=
        timeline_last(timeline)->snapshot->released_bytes - timeline->keyframes.items[0].snapshot->released_bytes;
    if (journal + snapshots <= timeline->memory_cap || timeline->keyframes.count < 2)
        return false;
    if (may_drop_first(timeline) && (seconds_since(timeline, 1, tick) >= REWIND_SECONDS ||
                                     (double)journal > JOURNAL_SHARE * (double)timeline->memory_cap))
        drop_keyframe(timeline, 0);
    else if (timeline->keyframes.count > 2)
        drop_keyframe(timeline, least_needed(timeline));
    else
        return false;
    return true;
}

void timeline_prune(Timeline *timeline, uint64_t tick)
{
    while (may_drop_first(timeline) && seconds_since(timeline, 1, tick) >= HISTORY_SECONDS)
        drop_keyframe(timeline, 0);
    for (size_t i = 1; i + 1 < timeline->keyframes.count && seconds_since(timeline, i + 1, tick) >= REWIND_SECONDS;) {
        if (seconds_since(timeline, i - 1, timeline->keyframes.items[i].snapshot->tick) < OLD_SECONDS)
            drop_keyframe(timeline, i);
        else
            i++;
    }
    while (shrink(timeline, tick))
        ;
}

void timeline_truncate(Timeline *timeline, uint64_t position)
{
    assert(timeline_start(timeline) <= position && position <= timeline_end(timeline));
    while (timeline_last(timeline)->position > position) {
        mesh_list_free(&timeline_last(timeline)->meshes);
        drop_keyframe(timeline, timeline->keyframes.count - 1);
    }
    timeline->journal.count = position - timeline_start(timeline);
}

Keyframe *timeline_keyframe_at(const Timeline *timeline, uint64_t position)
{
    assert(timeline_start(timeline) <= position);
    Keyframe *keyframe = timeline_last(timeline);
    while (keyframe->position > position)
        keyframe--;
    return keyframe;
}

// A rewind stops before a tick's operations, so a keyframe that was taken among them serves only later ticks.
Keyframe *timeline_keyframe_for(const Timeline *timeline, uint64_t tick)
{
    Keyframe *keyframe = timeline_last(timeline);
    while (keyframe > timeline->keyframes.items && keyframe->snapshot->tick + !keyframe->on_tick > tick)
        keyframe--;
    return keyframe;
}

// It is that of the keyframe before the last minute, unless that lies more than a further minute back.
uint64_t timeline_oldest_tick(const Timeline *timeline, uint64_t newest)
{
    uint64_t first = timeline->keyframes.items[0].snapshot->tick,
             window = (uint64_t)ceil(REWIND_SECONDS * timeline->rate);
    if (newest <= first + window)
        return first;
    uint64_t reachable = timeline_keyframe_for(timeline, newest - window)->snapshot->tick;
    return newest - window - reachable > window ? newest - window : reachable;
}

void timeline_gather_meshes(const Timeline *timeline, uint64_t from, MeshList *meshes)
{
    array_each (const Keyframe, keyframe, &timeline->keyframes)
        if (keyframe == timeline_last(timeline) || keyframe[1].position > from)
            mesh_list_include_all(meshes, &keyframe->meshes);
}

void timeline_clear(Timeline *timeline)
{
    array_each (Keyframe, keyframe, &timeline->keyframes) {
        snapshot_release(keyframe->snapshot);
        mesh_list_free(&keyframe->meshes);
    }
    array_free(&timeline->keyframes);
    array_free(&timeline->journal);
}
