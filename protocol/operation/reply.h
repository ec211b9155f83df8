// The `ok` and `error` messages.
#pragma once

#include "protocol/state/state.h"

void write_error(writer *out, encoded_value seq, const problem *why);

// The two ends of an `ok` message, with any results between them.
void begin_ok(writer *out, encoded_value seq);
void end_ok(writer *out, const simulation *world);
