// A binary min-heap of keys: a priority queue that gives the least key first.
#pragma once

#include "base/sort.h"

static inline void heap_push(KeyArray *heap, uint64_t key)
{
    uint32_t at = heap->count;
    for ((void)array_add(heap); at > 0 && heap->items[(at - 1) / 2] > key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = key;
}

static inline uint64_t heap_pop(KeyArray *heap)
{
    assert(heap->count > 0);
    uint64_t first = heap->items[0], last = array_pop(heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (last <= heap->items[child])
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return first;
}
