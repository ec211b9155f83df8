// The two readers behind `value_parse`.
#pragma once

#include "protocol/value/value.h"

bool parse_json(arena *memory, const char *bytes, size_t size, value *root, problem *why);
bool parse_messagepack(arena *memory, const char *bytes, size_t size, value *root, problem *why);
