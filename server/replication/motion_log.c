#include "server/replication/motion_log.h"

#include <string.h>

enum { FILTER_WORDS = MOTION_FILTER_BITS / 64 };

// Mostly the same things move as in the last tick, and come in the same order. `*next` follows them.
static void note(MotionLog *log, const Motion *motion, uint32_t *next)
{
    carom_id id = motion->state.id;
    if (*next >= log->motions.count || log->motions.items[*next].state.id != id) {
        HashEntry entry = hash_table_put(&log->indices, id, log->motions.count);
        if (entry.added)
            array_add(&log->motions);
        log->filter[id % MOTION_FILTER_BITS / 64] |= UINT64_C(1) << id % 64;
        *next = entry.value;
    }
    log->motions.items[(*next)++] = *motion;
}

void motion_log_note(MotionLog *log, const FrameState *moved)
{
    if (!log->filter)
        log->filter = heap_new(uint64_t, FILTER_WORDS);
    uint32_t next = 0;
    log->last_count = (size_t)moved->bodies.count + moved->soft.count;
    log->stamp += log->last_count > 0;
    array_each (const carom_body_state, state, &moved->bodies)
        note(log, &(Motion){log->stamp, .state = *state}, &next);
    array_each (const carom_soft_state, state, &moved->soft)
        note(log, &(Motion){log->stamp, true, {state->id, .pose.position = state->surface.vertices[0]}}, &next);
}

void motion_log_add_state(const MotionLog *log, const carom_world *world, carom_id id, FrameState *frame)
{
    const Motion *motion = motion_log_find(log, id, 0);
    if (motion && !motion->is_soft)
        array_push(&frame->bodies, motion->state);
    else
        frame_state_add(frame, world, id);
}

// It waits until most entries can go, so the cost of building it again is in proportion to those.
void motion_log_forget(MotionLog *log, uint64_t stamp)
{
    if (log->motions.count <= 2 * log->last_count)
        return;
    size_t stale = 0;
    array_each (const Motion, motion, &log->motions)
        stale += motion->stamp <= stamp;
    if (2 * stale <= log->motions.count)
        return;
    MotionLog fresh = {.filter = log->filter, .stamp = log->stamp, .last_count = log->last_count};
    memset(fresh.filter, 0, FILTER_WORDS * sizeof *fresh.filter);
    array_each (const Motion, motion, &log->motions)
        if (motion->stamp > stamp)
            note(&fresh, motion, &(uint32_t){NONE});
    array_free(&log->motions);
    hash_table_free(&log->indices);
    *log = fresh;
}

void motion_log_free(MotionLog *log)
{
    array_free(&log->motions);
    free(log->filter);
    hash_table_free(&log->indices);
    *log = (MotionLog){0};
}
