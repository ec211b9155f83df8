// Text that an editor or a shell saved as UTF-16 or UTF-32.
#pragma once

#include "protocol/base/buffer.h"

// The name of the text's encoding for iconv, or NULL if it is none of these.
const char *wide_encoding_of(const char *bytes, size_t size);

// On failure, `utf8` holds the text up to the fault.
bool wide_to_utf8(const char *name, const char *bytes, size_t size, Buffer *utf8);
