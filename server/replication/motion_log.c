#include "server/replication/motion_log.h"

#include <string.h>

enum { FILTER_WORDS = MOTION_FILTER_BITS / 64 };

static void note(MotionLog *log, carom_id id, const carom_body_state *state)
{
    HashEntry entry = hash_table_put(&log->indices, id, log->motions.count);
    if (entry.added)
        array_add(&log->motions);
    log->filter[id % MOTION_FILTER_BITS / 64] |= UINT64_C(1) << id % 64;
    log->motions.items[entry.value] = (Motion){log->stamp, *state};
}

void motion_log_note(MotionLog *log, const FrameState *moved)
{
    if (!log->filter)
        log->filter = heap_new(uint64_t, FILTER_WORDS);
    log->stamp += moved->bodies.count || moved->soft.count;
    array_each (const carom_body_state, state, &moved->bodies)
        note(log, state->id, state);
    array_each (const carom_soft_state, state, &moved->soft)
        note(log, state->id, &(carom_body_state){.pose.position = state->surface.vertices[0]});
}

void motion_log_add_state(const MotionLog *log, const carom_world *world, carom_id id, FrameState *frame)
{
    const Motion *motion = motion_log_find(log, id, 0);
    if (motion && motion->state.id)
        array_push(&frame->bodies, motion->state);
    else
        frame_state_add(frame, world, id);
}

void motion_log_forget(MotionLog *log)
{
    if (!log->motions.count)
        return;
    hash_table_clear(&log->indices);
    memset(log->filter, 0, FILTER_WORDS * sizeof *log->filter);
    log->motions.count = 0;
}

void motion_log_free(MotionLog *log)
{
    array_free(&log->motions);
    free(log->filter);
    hash_table_free(&log->indices);
    *log = (MotionLog){0};
}
