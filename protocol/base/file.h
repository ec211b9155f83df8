// Reads a whole file.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/messages/error.h"

// "-" is standard input. The caller frees `content`, also on failure.
bool file_read(const char *path, Buffer *content, carom_error *error);
