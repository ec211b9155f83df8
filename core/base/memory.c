#include "base/memory.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static _Thread_local jmp_buf *nearest_guard;

bool memory_guard(void (*work)(void *context), void *context)
{
    jmp_buf guard;
    jmp_buf *outer = nearest_guard;
    nearest_guard = &guard;
    if (setjmp(guard)) {
        nearest_guard = outer;
        return false;
    }
    work(context);
    nearest_guard = outer;
    return true;
}

_Noreturn void memory_exhausted(void)
{
    longjmp(*nearest_guard, 1);
}

void *memory_reserve(size_t count, size_t size)
{
    if (size && count > (SIZE_MAX - CACHE_LINE) / size)
        memory_exhausted();
    void *block = aligned_alloc(CACHE_LINE, (count * size / CACHE_LINE + 1) * CACHE_LINE);
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_allocate(size_t count, size_t size)
{
    return memset(memory_reserve(count, size), 0, count * size);
}

void *memory_duplicate(const void *items, size_t count, size_t size)
{
    void *block = memory_reserve(count, size);
    return count ? memcpy(block, items, count * size) : block;
}

void memory_free(const void *block)
{
    free((void *)block);
}
