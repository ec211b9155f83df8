// Names content by its bytes: the first half of their SHA-256, in hexadecimal.
#pragma once

#include "carom/types.h"

typedef struct {
    char text[33];
} Digest;

enum { SHA256_SIZE = 32 };

// Has the signature of libcrypto's SHA256(). Any thread may call it.
typedef unsigned char *Sha256Function(const unsigned char *bytes, size_t size, unsigned char *hash);

// These libraries link no cryptography. The program passes in its SHA-256 once, before it starts any thread.
void digest_set_sha256(Sha256Function *function);

Digest digest_of_bytes(const void *bytes, size_t size);
Digest digest_of_surface(carom_surface surface);
