// Which things have moved lately, so that each perspective can look up its own at its own pace. It keeps the bodies'
// states side by side, as many viewers read each, and in a large world they are far apart in memory.
#pragma once

#include "base/hash_table.h"
#include "protocol/stream/frame_state.h"

enum { MOTION_FILTER_BITS = 1 << 17 };

typedef struct {
    uint64_t stamp; // of the log when it last moved
    bool is_soft;
    carom_body_state state; // of a soft body, its id and the position of its first point
} Motion;

// A zeroed one is empty.
typedef struct {
    ARRAY(Motion) motions;
    HashTable indices; // by id
    uint64_t *filter;  // a bit for the ids' low bits, as most things that are looked up have not moved
    uint64_t stamp;    // rises with each note
    size_t last_count; // of the things in the last note
} MotionLog;

void motion_log_note(MotionLog *log, const FrameState *moved);

// NULL unless the thing has moved since the log had that stamp.
static inline const Motion *motion_log_find(const MotionLog *log, carom_id id, uint64_t since)
{
    if (!log->motions.count || !(log->filter[id % MOTION_FILTER_BITS / 64] >> id % 64 & 1))
        return NULL;
    uint32_t probes = 0, index = hash_table_next(&log->indices, id, &probes);
    return index != NONE && log->motions.items[index].stamp > since ? &log->motions.items[index] : NULL;
}

// Appends the thing's present state to the frame, if it still exists.
void motion_log_add_state(const MotionLog *log, const carom_world *world, carom_id id, FrameState *frame);

// May drop what has not moved since the stamp, which every reader must have reached.
void motion_log_forget(MotionLog *log, uint64_t stamp);
void motion_log_free(MotionLog *log);
