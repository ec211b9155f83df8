// Names content by its bytes: the first half of their SHA-256, in hexadecimal.
#pragma once

#include "carom/types.h"

typedef struct {
    char text[33];
} Digest;

Digest digest_of_bytes(const void *bytes, size_t size);
Digest digest_of_surface(carom_surface surface);
