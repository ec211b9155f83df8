#include "simulation/history/timeline.h"

#include <math.h>

enum {
    QUIET_SECONDS = 30,      // between keyframes while nothing happens
    OLD_SECONDS = 120,       // between those that are too old to rewind to
    BYTES_PER_TRIANGLE = 64, // about, in a mesh
};

uint64_t timeline_start(const Timeline *timeline)
{
    return timeline->keyframes.items[0].position;
}

uint64_t timeline_end(const Timeline *timeline)
{
    return timeline_start(timeline) + timeline->journal.count;
}

EncodedValue timeline_slice(const Timeline *timeline, uint64_t from, uint64_t to)
{
    return (EncodedValue){from < to ? timeline->journal.items + (from - timeline_start(timeline)) : NULL, to - from};
}

Keyframe *timeline_last(const Timeline *timeline)
{
    return &timeline->keyframes.items[timeline->keyframes.count - 1];
}

void timeline_add_keyframe(Timeline *timeline, uint64_t position, Snapshot *snapshot, bool on_tick)
{
    array_push(&timeline->keyframes, (Keyframe){position, snapshot, .on_tick = on_tick});
}

static double seconds_since(const Timeline *timeline, size_t index, uint64_t tick)
{
    return ((double)tick - (double)timeline->keyframes.items[index].state->tick) / timeline->rate;
}

static size_t mesh_bytes(const Keyframe *keyframe)
{
    size_t bytes = 0;
    array_each (const NamedMesh, entry, &keyframe->meshes)
        bytes += BYTES_PER_TRIANGLE * mesh_triangles(entry->mesh);
    return bytes;
}

// A large world takes keyframes less often, so that a minute of them fits.
bool timeline_wants_keyframe(const Timeline *timeline, uint64_t tick, bool eventful)
{
    const Keyframe *last = timeline_last(timeline);
    double period = (double)last->state->bytes * REWIND_SECONDS / (double)timeline->memory_cap;
    period = fmin(fmax(period, eventful ? 1 : QUIET_SECONDS), REWIND_SECONDS);
    return seconds_since(timeline, timeline->keyframes.count - 1, tick) >= period ||
           timeline_end(timeline) - last->position + mesh_bytes(last) > timeline->memory_cap / 4;
}

static void drop_keyframe(Timeline *timeline, size_t index)
{
    Keyframe *keyframe = &timeline->keyframes.items[index];
    if (index > 0)
        mesh_list_include_all(&keyframe[-1].meshes, &keyframe->meshes);
    else if (timeline->keyframes.count > 1)
        array_erase(&timeline->journal, 0, keyframe[1].position - keyframe->position);
    snapshot_release(keyframe->state);
    mesh_list_free(&keyframe->meshes);
    array_erase(&timeline->keyframes, index, 1);
}

// The inner keyframe whose loss leaves the shortest gap.
static size_t least_needed(const Timeline *timeline)
{
    const Keyframe *frames = timeline->keyframes.items;
    size_t best = 1;
    for (size_t i = 2; i + 1 < timeline->keyframes.count; i++)
        if (frames[i + 1].state->tick - frames[i - 1].state->tick <
            frames[best + 1].state->tick - frames[best - 1].state->tick)
            best = i;
    return best;
}

// Returns whether it dropped anything. The last minute goes only if its journal takes half of the cap by itself.
static bool shrink(Timeline *timeline, uint64_t tick)
{
    size_t journal = timeline->journal.count, snapshots = 0;
    array_each (const Keyframe, frame, &timeline->keyframes) {
        journal += mesh_bytes(frame);
        snapshots += frame->state->bytes;
    }
    if (journal + snapshots <= timeline->memory_cap || timeline->keyframes.count < 2)
        return false;
    if (seconds_since(timeline, 1, tick) >= REWIND_SECONDS || journal > timeline->memory_cap / 2)
        drop_keyframe(timeline, 0);
    else if (timeline->keyframes.count > 2)
        drop_keyframe(timeline, least_needed(timeline));
    else
        return false;
    return true;
}

void timeline_prune(Timeline *timeline, uint64_t tick)
{
    while (timeline->keyframes.count > 1 && seconds_since(timeline, 1, tick) >= HISTORY_SECONDS)
        drop_keyframe(timeline, 0);
    for (size_t i = 1; i + 1 < timeline->keyframes.count && seconds_since(timeline, i + 1, tick) >= REWIND_SECONDS;) {
        if (seconds_since(timeline, i - 1, timeline->keyframes.items[i].state->tick) < OLD_SECONDS)
            drop_keyframe(timeline, i);
        else
            i++;
    }
    while (shrink(timeline, tick))
        ;
}

void timeline_truncate(Timeline *timeline, uint64_t position)
{
    while (timeline_last(timeline)->position > position) {
        mesh_list_free(&timeline_last(timeline)->meshes);
        drop_keyframe(timeline, timeline->keyframes.count - 1);
    }
    timeline->journal.count = position - timeline_start(timeline);
}

Keyframe *timeline_keyframe_for(const Timeline *timeline, uint64_t tick)
{
    Keyframe *keyframe = timeline_last(timeline);
    while (keyframe > timeline->keyframes.items && keyframe->state->tick + !keyframe->on_tick > tick)
        keyframe--;
    return keyframe;
}

uint64_t timeline_oldest_tick(const Timeline *timeline, uint64_t newest)
{
    uint64_t first = timeline->keyframes.items[0].state->tick, window = (uint64_t)ceil(REWIND_SECONDS * timeline->rate);
    if (newest <= first + window)
        return first;
    uint64_t reachable = timeline_keyframe_for(timeline, newest - window)->state->tick;
    return newest - window - reachable > window ? newest - window : reachable;
}

void timeline_gather_meshes(const Timeline *timeline, uint64_t from, MeshList *meshes)
{
    array_each (const Keyframe, frame, &timeline->keyframes)
        if (frame == timeline_last(timeline) || frame[1].position > from)
            mesh_list_include_all(meshes, &frame->meshes);
}

void timeline_clear(Timeline *timeline)
{
    array_each (Keyframe, keyframe, &timeline->keyframes) {
        snapshot_release(keyframe->state);
        mesh_list_free(&keyframe->meshes);
    }
    array_free(&timeline->keyframes);
    array_free(&timeline->journal);
}
