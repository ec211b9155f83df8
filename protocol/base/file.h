// Reads a whole file.
#pragma once

#include "base/error.h"
#include "protocol/base/buffer.h"

// "-" is standard input. The caller frees `content`, also on failure.
bool file_read(const char *path, Buffer *content, carom_error *error);
