// A world's frames: one delta stream for each channel that has viewers. A delta stream starts with a key frame, and
// each later frame holds what moved since the one before. This runs on the world's worker.
#pragma once

#include "protocol/stream/frame_state.h"
#include "server/replication/output_batch.h"
#include "simulation/world/simulation.h"

// A zeroed one has no streams.
typedef struct {
    struct DeltaStream *open[CHANNEL_COUNT]; // NULL for a channel with no viewers
    size_t open_count;
    FrameState state;  // scratch, shared by the streams
    IdList soft_awake; // the soft bodies that were awake at the last look
} DeltaStreamSet;

void delta_streams_clear(DeltaStreamSet *streams);

// Call it after every step, and after operations that may have moved something.
void delta_streams_note_motion(DeltaStreamSet *streams, const carom_world *physics);

// Makes the frames that are due, and returns when the next will be if the world does not step.
double delta_streams_publish(DeltaStreamSet *streams, const Simulation *simulation, OutputBatch *batch, double now);

// Makes the key frames that are wanted.
void delta_streams_publish_keys(DeltaStreamSet *streams, const Simulation *simulation, OutputBatch *batch, double now);
