// Reads a whole file.
#pragma once

#include "protocol/base/list.h"
#include "protocol/base/problem.h"

// "-" is standard input. The caller frees `content`, also on failure.
bool file_read(const char *path, buffer *content, problem *why);
