// Text that an editor or a shell saved as UTF-16 or UTF-32.
#pragma once

#include "protocol/base/buffer.h"

// The encoding that the text's byte-order mark names, for iconv. NULL for any other text, which is taken as UTF-8.
const char *wide_encoding_of(const char *bytes, size_t size);

// Drops the byte-order mark. On failure, `utf8` holds the text up to the fault.
bool wide_to_utf8(const char *name, const char *bytes, size_t size, Buffer *utf8);
