// The past that a history keeps: a journal, and keyframes to play it from, within a cap on memory.
#pragma once

#include "simulation/state/snapshot.h"

enum {
    REWIND_SECONDS = 60,   // that a rewind can always reach
    HISTORY_SECONDS = 600, // that a history file covers, if they fit
};

typedef struct {
    uint64_t position; // in the journal
    Snapshot *snapshot;
    bool on_tick;    // it follows a step, with no operation between
    MeshList meshes; // of the operations from here to the next keyframe
} Keyframe;

// Positions count the journal's bytes since the world began; those before the first keyframe are gone.
typedef struct {
    size_t memory_cap;        // bytes
    double rate;              // ticks a second
    uint64_t pinned_position; // pruning keeps it within reach; UINT64_MAX for none
    ARRAY(Keyframe) keyframes;
    Buffer journal;
} Timeline;

// It needs a keyframe before any other call but `timeline_clear`.
Timeline timeline_make(size_t memory_cap, double rate);

// The copy shares the snapshots and meshes.
Timeline timeline_copy(const Timeline *timeline);

uint64_t timeline_start(const Timeline *timeline);
uint64_t timeline_end(const Timeline *timeline);
EncodedValue timeline_slice(const Timeline *timeline, uint64_t from, uint64_t to);
Keyframe *timeline_last(const Timeline *timeline);

// Takes the snapshot over.
void timeline_add_keyframe(Timeline *timeline, uint64_t position, Snapshot *snapshot, bool on_tick);

// Whether the next keyframe is due. `eventful` says whether anything has moved or changed since the last.
bool timeline_wants_keyframe(const Timeline *timeline, uint64_t tick, bool eventful);

// Drops what is too old, and then what does not fit.
void timeline_prune(Timeline *timeline, uint64_t tick);

// Drops what comes after that position.
void timeline_truncate(Timeline *timeline, uint64_t position);

// The last keyframe at or before that position.
Keyframe *timeline_keyframe_at(const Timeline *timeline, uint64_t position);

// The keyframe from which that tick is reached soonest.
Keyframe *timeline_keyframe_for(const Timeline *timeline, uint64_t tick);

// The earliest tick that may be rewound to.
uint64_t timeline_oldest_tick(const Timeline *timeline, uint64_t newest);

// Adds the meshes that the operations from that position on may name.
void timeline_gather_meshes(const Timeline *timeline, uint64_t from, MeshList *meshes);

void timeline_clear(Timeline *timeline);
