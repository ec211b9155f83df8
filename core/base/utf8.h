// UTF-8, as RFC 3629 defines it: no overlong forms, no surrogates, and nothing past U+10FFFF.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { UTF8_MAX_LENGTH = 4 };

// The length of the well-formed sequence that starts the `size` bytes, or 0 if there is none.
size_t utf8_sequence_length(const char *bytes, size_t size);

// How many of the `size` bytes are well-formed before the first fault.
size_t utf8_valid_length(const char *bytes, size_t size);

// Returns the length of the sequence. `code_point` must not be a surrogate.
size_t utf8_encode(uint32_t code_point, char bytes[UTF8_MAX_LENGTH]);
