// The past that a history keeps: a journal, and keyframes to play it from, within a cap on memory.
#pragma once

#include "protocol/state/snapshot.h"

enum { REWIND_SECONDS = 60, HISTORY_SECONDS = 600 };

typedef struct {
    uint64_t position; // in the journal
    snapshot *state;
    bool on_tick;     // it follows a step, with no operation between
    mesh_list meshes; // of the operations from here to the next keyframe
} keyframe;

// Positions count the journal's bytes since the world began; those before the first keyframe are gone.
typedef struct {
    size_t memory_cap;
    double rate;
    LIST(keyframe) keyframes;
    buffer journal;
} timeline;

uint64_t timeline_start(const timeline *past);
uint64_t timeline_end(const timeline *past);
encoded_value timeline_slice(const timeline *past, uint64_t from, uint64_t to);
keyframe *timeline_last(const timeline *past);

// Takes the snapshot over.
void timeline_add_keyframe(timeline *past, uint64_t position, snapshot *state, bool on_tick);

// Whether the world has come far enough since the last keyframe. Quiet steps are quick to play again.
bool timeline_wants_keyframe(const timeline *past, uint64_t tick, bool eventful);

// Drops what is too old, and then what does not fit.
void timeline_prune(timeline *past, uint64_t tick);

// Drops what comes after that position.
void timeline_truncate(timeline *past, uint64_t position);

// The keyframe from which that tick is reached soonest.
keyframe *timeline_keyframe_for(const timeline *past, uint64_t tick);

// The earliest tick that may be rewound to.
uint64_t timeline_oldest_tick(const timeline *past, uint64_t newest);

// Adds the meshes that the operations from that position on may name.
void timeline_gather_meshes(const timeline *past, uint64_t from, mesh_list *meshes);

void timeline_clear(timeline *past);
