// A perspective's frames: one delta stream for each channel that has viewers. A delta stream starts with a key frame,
// and each later frame holds what moved since the one before. In a view, most frames are partial while something far
// moves: they leave it out. This runs on the world's worker.
#pragma once

#include "server/replication/interest.h"
#include "server/replication/output_batch.h"
#include "simulation/world/simulation.h"

// A zeroed one has no streams.
typedef struct {
    uint64_t channels;                          // those that have viewers
    bool is_partial;                            // what it has been told of motion leaves out the far things
    struct DeltaStream *streams[CHANNEL_COUNT]; // of those
} DeltaStreamSet;

// Kept from frame to frame. A zeroed one is empty.
typedef struct {
    FrameState near, far;
    Buffer data, message;
} FrameScratch;

void frame_scratch_free(FrameScratch *scratch);

// What the frames of one work item are made from.
typedef struct {
    const carom_world *physics;
    SimulationStatus status;
    bool behind;       // the world is behind its clock
    unsigned fineness; // of packed frames
    double now;
    const MotionLog *log;
    FrameScratch *scratch;
} FrameSource;

void delta_streams_clear(DeltaStreamSet *set);
void delta_streams_prefetch(const DeltaStreamSet *set, bool has_far);

// The ids must be in rising order.
void delta_streams_note_motion(DeltaStreamSet *set, const IdList *moved);
void delta_streams_forget(DeltaStreamSet *set, const IdList *gone);

// Makes the frames that are due, and returns when the next will be if the world does not step. `interest` is NULL for
// the whole world.
double delta_streams_publish(DeltaStreamSet *set, const FrameSource *source, const Interest *interest,
                             PerspectiveOutput *output);

// Makes the key frames that are wanted.
void delta_streams_publish_keys(DeltaStreamSet *set, const FrameSource *source, const Interest *interest,
                                PerspectiveOutput *output);
