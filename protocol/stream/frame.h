// The `frame` message.
#pragma once

#include "protocol/encoding/writer.h"
#include "protocol/stream/frame_state.h"

// The `plain` and `json` formats, which have a row of numbers for each thing.
void frame_write_rows(Writer *out, uint64_t tick, bool key, const FrameState *frame, bool velocities);

// `data` comes from a PackedStream.
void frame_write_packed(Writer *out, uint64_t tick, bool key, const Buffer *data);
