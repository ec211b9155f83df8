#include "base/array.h"

void *array_grow(void *items, uint32_t count, uint32_t *capacity, size_t wanted, size_t size)
{
    size_t grown = wanted + wanted / 2 + 8;
    if (grown >= NONE)
        memory_exhausted();
    void *block = memory_reserve(grown, size);
    if (count)
        memcpy(block, items, count * size);
    memory_free(items);
    *capacity = (uint32_t)grown;
    return block;
}
