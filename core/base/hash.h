// Hashes of bytes, by xxHash's XXH3. They are the same on every machine, and are not cryptographic.
#pragma once

#include <stddef.h>
#include <stdint.h>

// To hash several pieces, pass the hash so far as the seed of the next.
uint64_t hash_of(uint64_t seed, const void *bytes, size_t size);

typedef struct {
    uint8_t bytes[192]; // the size of XXH3's own secret
} HashSecret;

// With a random secret, someone who chooses the bytes cannot tell which of them will collide.
uint64_t keyed_hash_of(const HashSecret *secret, const void *bytes, size_t size);
