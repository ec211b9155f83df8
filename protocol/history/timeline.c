#include "protocol/history/timeline.h"

#include <math.h>

enum {
    QUIET_SECONDS = 30,      // between keyframes while nothing happens
    OLD_SECONDS = 120,       // between those that are too old to rewind to
    BYTES_PER_TRIANGLE = 64, // about, in a mesh
};

uint64_t timeline_start(const timeline *past)
{
    return past->keyframes.items[0].position;
}

uint64_t timeline_end(const timeline *past)
{
    return timeline_start(past) + past->journal.count;
}

encoded_value timeline_slice(const timeline *past, uint64_t from, uint64_t to)
{
    return (encoded_value){from < to ? past->journal.items + (from - timeline_start(past)) : NULL, to - from};
}

keyframe *timeline_last(const timeline *past)
{
    return &past->keyframes.items[past->keyframes.count - 1];
}

void timeline_add_keyframe(timeline *past, uint64_t position, snapshot *state, bool on_tick)
{
    list_push(&past->keyframes, (keyframe){position, state, .on_tick = on_tick});
}

static double seconds_since(const timeline *past, size_t index, uint64_t tick)
{
    return ((double)tick - (double)past->keyframes.items[index].state->tick) / past->rate;
}

static size_t mesh_bytes(const keyframe *frame)
{
    size_t bytes = 0;
    list_each (const named_mesh, entry, &frame->meshes)
        bytes += BYTES_PER_TRIANGLE * mesh_triangles(entry->mesh);
    return bytes;
}

// A large world takes keyframes less often, so that a minute of them fits.
bool timeline_wants_keyframe(const timeline *past, uint64_t tick, bool eventful)
{
    const keyframe *last = timeline_last(past);
    double period = (double)last->state->bytes * REWIND_SECONDS / (double)past->memory_cap;
    period = fmin(fmax(period, eventful ? 1 : QUIET_SECONDS), REWIND_SECONDS);
    return seconds_since(past, past->keyframes.count - 1, tick) >= period ||
           timeline_end(past) - last->position + mesh_bytes(last) > past->memory_cap / 4;
}

static void drop_keyframe(timeline *past, size_t index)
{
    keyframe *frame = &past->keyframes.items[index];
    if (index > 0)
        mesh_list_include_all(&frame[-1].meshes, &frame->meshes);
    else if (past->keyframes.count > 1)
        list_erase(&past->journal, 0, frame[1].position - frame->position);
    snapshot_release(frame->state);
    mesh_list_free(&frame->meshes);
    list_erase(&past->keyframes, index, 1);
}

// The inner keyframe whose loss leaves the shortest gap.
static size_t least_needed(const timeline *past)
{
    const keyframe *frames = past->keyframes.items;
    size_t best = 1;
    for (size_t i = 2; i + 1 < past->keyframes.count; i++)
        if (frames[i + 1].state->tick - frames[i - 1].state->tick <
            frames[best + 1].state->tick - frames[best - 1].state->tick)
            best = i;
    return best;
}

// Returns whether it dropped anything. The last minute goes only if its journal takes half of the cap by itself.
static bool shrink(timeline *past, uint64_t tick)
{
    size_t journal = past->journal.count, snapshots = 0;
    list_each (const keyframe, frame, &past->keyframes) {
        journal += mesh_bytes(frame);
        snapshots += frame->state->bytes;
    }
    if (journal + snapshots <= past->memory_cap || past->keyframes.count < 2)
        return false;
    if (seconds_since(past, 1, tick) >= REWIND_SECONDS || journal > past->memory_cap / 2)
        drop_keyframe(past, 0);
    else if (past->keyframes.count > 2)
        drop_keyframe(past, least_needed(past));
    else
        return false;
    return true;
}

void timeline_prune(timeline *past, uint64_t tick)
{
    while (past->keyframes.count > 1 && seconds_since(past, 1, tick) >= HISTORY_SECONDS)
        drop_keyframe(past, 0);
    for (size_t i = 1; i + 1 < past->keyframes.count && seconds_since(past, i + 1, tick) >= REWIND_SECONDS;) {
        if (seconds_since(past, i - 1, past->keyframes.items[i].state->tick) < OLD_SECONDS)
            drop_keyframe(past, i);
        else
            i++;
    }
    while (shrink(past, tick))
        ;
}

void timeline_truncate(timeline *past, uint64_t position)
{
    while (timeline_last(past)->position > position) {
        mesh_list_free(&timeline_last(past)->meshes);
        drop_keyframe(past, past->keyframes.count - 1);
    }
    past->journal.count = position - timeline_start(past);
}

keyframe *timeline_keyframe_for(const timeline *past, uint64_t tick)
{
    keyframe *frame = timeline_last(past);
    while (frame > past->keyframes.items && frame->state->tick + !frame->on_tick > tick)
        frame--;
    return frame;
}

uint64_t timeline_oldest_tick(const timeline *past, uint64_t newest)
{
    uint64_t first = past->keyframes.items[0].state->tick, window = (uint64_t)ceil(REWIND_SECONDS * past->rate);
    if (newest <= first + window)
        return first;
    uint64_t reachable = timeline_keyframe_for(past, newest - window)->state->tick;
    return newest - window - reachable > window ? newest - window : reachable;
}

void timeline_gather_meshes(const timeline *past, uint64_t from, mesh_list *meshes)
{
    list_each (const keyframe, frame, &past->keyframes)
        if (frame == timeline_last(past) || frame[1].position > from)
            mesh_list_include_all(meshes, &frame->meshes);
}

void timeline_clear(timeline *past)
{
    list_each (keyframe, frame, &past->keyframes) {
        snapshot_release(frame->state);
        mesh_list_free(&frame->meshes);
    }
    list_free(&past->keyframes);
    list_free(&past->journal);
}
