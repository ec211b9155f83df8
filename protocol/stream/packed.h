// A delta stream: packed frames, each predicted from those before it. docs/packed-stream.md specifies the bytes.
#pragma once

#include "protocol/stream/frame_state.h"

typedef struct PackedStream PackedStream;

PackedStream *packed_create(bool velocities);
void packed_destroy(PackedStream *stream);

// Fills `data` with the stream's next frame. Every viewer of the stream must get it, or else a key frame.
void packed_encode(PackedStream *stream, const FrameState *moved, Buffer *data);

// Fills `data` with a key frame, after which a viewer can follow the stream from its next frame on.
void packed_encode_key(const PackedStream *stream, const FrameState *everything, Buffer *data);
