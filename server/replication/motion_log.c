#include "server/replication/motion_log.h"

enum { FILTER_BITS = 1 << 17 };

static void note(MotionLog *log, carom_id id, carom_vector position)
{
    HashEntry entry = hash_table_put(&log->indices, id, log->motions.count);
    if (entry.added) {
        array_add_zero(&log->motions);
        bitset_cover(&log->filter, id % FILTER_BITS + 1);
        bitset_add(&log->filter, id % FILTER_BITS);
    }
    log->motions.items[entry.value] = (Motion){log->stamp, position};
}

void motion_log_note(MotionLog *log, const FrameState *moved)
{
    log->stamp += moved->bodies.count || moved->soft.count;
    array_each (const carom_body_state, state, &moved->bodies)
        note(log, state->id, state->pose.position);
    array_each (const carom_soft_state, state, &moved->soft)
        note(log, state->id, state->surface.vertices[0]);
}

const Motion *motion_log_find(const MotionLog *log, carom_id id, uint64_t since)
{
    if (id % FILTER_BITS / 64 >= log->filter.count || !bitset_has(&log->filter, id % FILTER_BITS))
        return NULL;
    uint32_t probes = 0, index = hash_table_next(&log->indices, id, &probes);
    return index != NONE && log->motions.items[index].stamp > since ? &log->motions.items[index] : NULL;
}

void motion_log_forget(MotionLog *log)
{
    if (log->motions.count)
        hash_table_clear(&log->indices);
    log->motions.count = log->filter.count = 0;
}

void motion_log_free(MotionLog *log)
{
    array_free(&log->motions);
    array_free(&log->filter);
    hash_table_free(&log->indices);
    *log = (MotionLog){0};
}
