// JSON as people save it. Jansson decodes the strings; the structure is walked here, because Jansson takes neither
// comments nor trailing commas, and its tree would be several times the size of ours.
#pragma once

#include "protocol/encoding/value.h"

// Returns NULL on failure.
Value *parse_json(Arena *arena, const char *bytes, size_t size, carom_error *error);
