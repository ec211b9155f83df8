// JSON as people save it. Jansson decodes the strings; the structure is walked here, because Jansson takes neither
// comments nor trailing commas, and its tree would be several times the size of ours.
#pragma once

#include "protocol/value/value.h"

// Returns NULL on failure.
value *parse_json(arena *memory, const char *bytes, size_t size, problem *why);
