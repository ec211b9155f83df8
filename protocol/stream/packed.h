// A delta stream: packed frames, each predicted from those before it. docs/packed-stream.md specifies the bytes.
#pragma once

#include "protocol/stream/frame_state.h"

typedef struct PackedStream PackedStream;

// Each step of fineness halves the error of positions, which at 0 is 1 mm.
enum { MAX_FINENESS = 6 };

// The least at which that error is within a hundredth of the radius of the world's median moving body.
unsigned packed_fineness_for(const carom_world *world);

typedef struct {
    bool velocities;
    unsigned fineness;
    bool has_far; // it keeps far things in lists of their own, which a partial frame leaves out
} PackedLayout;

PackedStream *packed_create(PackedLayout layout);
void packed_destroy(PackedStream *stream);

// Asks the cache for the first of what the next frame is likely to read.
void packed_prefetch(const PackedStream *stream, bool has_far);

// Fills `data` with the stream's next frame. Every viewer of the stream must get it, or else a key frame. `far` is
// NULL for a partial frame, and in a stream that has no far things.
void packed_encode(PackedStream *stream, const FrameState *near, const FrameState *far, Buffer *data);

// Fills `data` with a key frame, after which a viewer can follow the stream from its next frame on.
void packed_encode_key(const PackedStream *stream, const FrameState *everything, Buffer *data);
