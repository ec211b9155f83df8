// Sets of small indices. A walk in order skips absent members 512 at a time.
#pragma once

#include "base/array.h"

typedef ARRAY(uint64_t) Bitset;

// Makes capacity for every index under `size`.
static inline void bitset_cover(Bitset *set, uint32_t size)
{
    while (set->count < (size + 63) / 64)
        array_push(set, 0);
}

static inline bool bitset_has(const Bitset *set, uint32_t index)
{
    assert(index / 64 < set->count);
    return set->items[index / 64] >> index % 64 & 1;
}

static inline void bitset_add(Bitset *set, uint32_t index)
{
    assert(index / 64 < set->count);
    set->items[index / 64] |= UINT64_C(1) << index % 64;
}

static inline void bitset_remove(Bitset *set, uint32_t index)
{
    assert(index / 64 < set->count);
    set->items[index / 64] &= ~(UINT64_C(1) << index % 64);
}

static inline void bitset_put(Bitset *set, uint32_t index, bool member)
{
    if (member)
        bitset_add(set, index);
    else
        bitset_remove(set, index);
}

static inline size_t bitset_count(const Bitset *set)
{
    size_t count = 0;
    array_each (const uint64_t, word, set)
        count += (size_t)__builtin_popcountll(*word);
    return count;
}

// The first word from `word` on that has a member, or `end`. Sleeping bodies leave long runs with none.
static inline uint32_t bitset_next_word(const Bitset *set, uint32_t word, uint32_t end)
{
    const uint64_t *words = set->items;
    if (word < end && words[word])
        return word;
    for (; word + 8 <= end; word += 8) {
        const uint64_t *run = words + word;
        if (run[0] | run[1] | run[2] | run[3] | run[4] | run[5] | run[6] | run[7])
            break;
    }
    while (word < end && !words[word])
        word++;
    return word;
}

// Visits the members in a range of words, and reads each word once, on reaching it. `break` does not leave the loop.
#define bitset_each_in(index, set, first_word, end_word)                                                               \
    for (uint32_t index##_word = (first_word), index;                                                                  \
         (index##_word = bitset_next_word(set, index##_word, end_word)) < (end_word); index##_word++)                  \
        for (uint64_t index##_bits = (set)->items[index##_word];                                                       \
             index##_bits && (index = index##_word * 64 + (uint32_t)__builtin_ctzll(index##_bits), true);              \
             index##_bits &= index##_bits - 1)

#define bitset_each(index, set) bitset_each_in (index, set, 0, (set)->count)
