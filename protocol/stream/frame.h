// The `frame` message.
#pragma once

#include "protocol/encoding/writer.h"
#include "protocol/stream/frame_state.h"

// A key frame has all that can move, and a delta frame all that has moved. A partial one leaves far things for later.
typedef enum { FRAME_KEY, FRAME_DELTA, FRAME_PARTIAL } FrameKind;

// The `plain` and `json` formats, which have a row of numbers for each thing.
void frame_write_rows(Writer *out, uint64_t tick, FrameKind kind, const FrameState *frame, bool velocities);

// `data` comes from a PackedStream, and tells whether the frame is partial.
void frame_write_packed(Writer *out, uint64_t tick, bool key, const Buffer *data);
