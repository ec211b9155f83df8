// Sorting that allocates nothing once warm.
#pragma once

#include "base/array.h"

typedef ARRAY(uint64_t) KeyArray;

static inline uint64_t make_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

// Into rising order, in place.
void sort_keys(uint64_t *keys, size_t count);

// Sorts the keys, and drops repeats.
static inline void sort_distinct_keys(KeyArray *keys)
{
    sort_keys(keys->items, keys->count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < keys->count; i++)
        if (!kept || keys->items[i] != keys->items[kept - 1])
            keys->items[kept++] = keys->items[i];
    keys->count = kept;
}

// A binary search for where `number` is, or would go. The records begin with a uint32_t, and are sorted by it,
// with no two the same. So the two ends bound the place, and among ids with few gaps there is next to no search.
static inline uint32_t position_in_order(const void *records, uint32_t count, size_t size, uint32_t number)
{
    if (count == 0 || number <= *(const uint32_t *)records)
        return 0;
    uint32_t first = *(const uint32_t *)records, last = *(const uint32_t *)((const char *)records + (count - 1) * size);
    if (number > last)
        return count;
    uint32_t low = last - number < count ? count - 1 - (last - number) : 0;
    uint32_t high = number - first < count ? number - first : count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (*(const uint32_t *)((const char *)records + middle * size) < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// An integer that sorts as the float does: a positive one gets its top bit set, and a negative one is inverted.
static inline uint32_t float_key(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}
