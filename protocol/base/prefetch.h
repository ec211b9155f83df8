// Asks for memory that will soon be read.
#pragma once

#include <stddef.h>

enum { CACHE_LINE_SIZE = 64 };

// Past this many bytes, the processor has seen the pattern and goes on by itself.
enum { MAX_PREFETCH_SIZE = 2048 };

static inline void prefetch_bytes(const void *start, size_t size)
{
    for (size_t offset = 0; offset < size && offset < MAX_PREFETCH_SIZE; offset += CACHE_LINE_SIZE)
        __builtin_prefetch((const char *)start + offset);
}
