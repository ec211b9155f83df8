#include "base/hash.h"

// The library is compiled in from its header, so that programs which link the core need not link it too.
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_of(uint64_t seed, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}

uint64_t keyed_hash_of(const HashSecret *secret, const void *bytes, size_t size)
{
    return XXH3_64bits_withSecret(bytes, size, secret->bytes, sizeof secret->bytes);
}
