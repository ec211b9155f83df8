// The `frame` message.
#pragma once

#include "protocol/encoding/writer.h"
#include "protocol/stream/frame_state.h"

void frame_write_rows(Writer *out, uint64_t tick, bool key, const FrameState *state, bool velocities);

// `data` comes from a packed chain.
void frame_write_packed(Writer *out, uint64_t tick, bool key, const Buffer *data);
