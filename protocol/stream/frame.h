// The `frame` message.
#pragma once

#include "protocol/stream/picture.h"
#include "protocol/value/writer.h"

void frame_write_rows(writer *out, uint64_t tick, bool key, const picture *shown, bool velocities);

// `data` comes from a packed chain.
void frame_write_packed(writer *out, uint64_t tick, bool key, const buffer *data);
