#define _DEFAULT_SOURCE // for madvise
#include "base/array.h"

#include <sys/mman.h>

enum { CHUNK = 2 << 20 }; // in bytes: a whole number of pages, whatever their size

// Gives a block's pages back to the system as they are copied. A large array is then never resident twice, and the
// allocator is not left holding a block that is too small for its next growth.
static void move_out(char *target, char *source, size_t used, size_t capacity)
{
    for (size_t at = 0, length; at < capacity; at += length) {
        length = CHUNK - (uintptr_t)(source + at) % CHUNK;
        if (at < used)
            memcpy(target + at, source + at, used - at < length ? used - at : length);
        if (length == CHUNK && length <= capacity - at && memory_is_from_malloc())
            (void)madvise(source + at, length, MADV_DONTNEED);
    }
}

void *array_grow(void *items, uint32_t count, uint32_t *capacity, size_t wanted, size_t size)
{
    assert(count <= wanted && wanted > *capacity);
    size_t grown = wanted + wanted / 2 + 8; // growth by half makes adding an item cost constant time on average
    if (grown >= NONE)
        memory_exhausted();
    void *block = memory_reserve_ahead(grown, wanted, size);
    move_out(block, items, count * size, *capacity * size);
    memory_free(items);
    *capacity = (uint32_t)grown;
    return block;
}

void array_shift(void *items, size_t count, size_t from, size_t to, size_t size)
{
    if (from < count)
        memmove((char *)items + to * size, (char *)items + from * size, (count - from) * size);
}
