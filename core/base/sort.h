// Sorting that allocates nothing once warm.
#pragma once

#include "base/array.h"

typedef ARRAY(uint64_t) key_array;

static inline uint64_t make_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

// Into rising order, in place.
void sort_keys(uint64_t *keys, size_t count);
