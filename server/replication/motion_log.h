// Which things have moved lately, so that each perspective can look up its own at its own pace.
#pragma once

#include "base/bitset.h"
#include "base/hash_table.h"
#include "protocol/stream/frame_state.h"

typedef struct {
    uint64_t stamp;        // of the log when it last moved
    carom_vector position; // a soft body's first point
} Motion;

// A zeroed one is empty.
typedef struct {
    ARRAY(Motion) motions;
    HashTable indices; // by id
    Bitset filter;     // of the ids' low bits, as most things that are looked up have not moved
    uint64_t stamp;    // rises with each note
} MotionLog;

void motion_log_note(MotionLog *log, const FrameState *moved);

// NULL unless the thing has moved since the log had that stamp.
const Motion *motion_log_find(const MotionLog *log, carom_id id, uint64_t since);

// For when every reader is up to date.
void motion_log_forget(MotionLog *log);
void motion_log_free(MotionLog *log);
