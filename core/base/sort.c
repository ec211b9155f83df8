#include "base/sort.h"

enum {
    SHORT_RUN = 24, // up to this many keys, an insertion sort beats a pass over all the digits
    DIGITS = 256,   // a digit is eight bits
};

static void sort_by_insertion(uint64_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

// Where the highest eight bits in which the keys differ start, or -1 if they are all equal.
static int leading_digit(const uint64_t *keys, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= keys[i] ^ keys[0];
    if (!differing)
        return -1;
    int highest = 63 - __builtin_clzll(differing);
    return highest > 7 ? highest - 7 : 0;
}

// American flag sort (McIlroy, Bostic and McIlroy, 1993): linear time, in place, and at most eight calls deep.
void sort_keys(uint64_t *keys, size_t count)
{
    if (count <= SHORT_RUN) {
        sort_by_insertion(keys, count);
        return;
    }
    int shift = leading_digit(keys, count);
    if (shift < 0)
        return;
    size_t next[DIGITS], end[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        end[(keys[i] >> shift) % DIGITS]++;
    for (size_t digit = 0, total = 0; digit < DIGITS; digit++) {
        next[digit] = total;
        end[digit] = total += end[digit];
    }
    for (size_t digit = 0, start = 0; digit < DIGITS; start = end[digit++]) {
        while (next[digit] < end[digit]) {
            uint64_t key = keys[next[digit]];
            size_t home = next[(key >> shift) % DIGITS]++;
            if (home >= end[digit])
                keys[next[digit]] = keys[home];
            keys[home] = key;
        }
        if (end[digit] - start > 1)
            sort_keys(keys + start, end[digit] - start);
    }
}
