// The `ok` and `error` messages.
#pragma once

#include "protocol/encoding/writer.h"
#include "protocol/messages/error.h"

void write_error(Writer *out, EncodedValue seq, const carom_error *error);

// The two ends of an `ok` message, with any results between them.
void begin_ok(Writer *out, EncodedValue seq);
void end_ok(Writer *out, uint64_t tick);
