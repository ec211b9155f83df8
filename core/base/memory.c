#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for madvise
#include "base/memory.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "carom/host.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static _Thread_local jmp_buf *nearest_guard;

// The core's only mutable globals. Shapes belong to no world, so an allocator has to be the whole process's. It cannot
// change once there is a block that the old one must free.
static carom_allocator host_allocator;
static atomic_bool has_allocated;

carom_status carom_set_allocator(const carom_allocator *allocator, carom_error *error)
{
    if (!allocator->acquire || !allocator->release)
        return error_set(error, CAROM_ERROR_INVALID, allocator->acquire ? "release" : "acquire", "is missing");
    if (has_allocated)
        return error_set(error, CAROM_ERROR_INVALID, "", "the allocator must be set before anything is created");
    host_allocator = *allocator;
    return CAROM_OK;
}

bool memory_is_from_malloc(void)
{
    return !host_allocator.acquire;
}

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
    if (!nearest_guard)
        abort(); // only the program around the core allocates unguarded, and its limits on input bound that
    longjmp(*nearest_guard, 1);
}

// glibc's aligned_alloc bypasses its cache of small blocks, and takes several times as long as malloc. So the block is
// aligned here, and malloc's own address is kept just before it.
static void *aligned_by_malloc(size_t alignment, size_t bytes)
{
    char *whole = malloc(bytes + alignment);
    if (!whole)
        return NULL;
    char *block = whole + alignment - (uintptr_t)whole % alignment;
    memcpy(block - sizeof whole, (const void *)&whole, sizeof whole);
    return block;
}

void *memory_reserve_ahead(size_t count, size_t needed, size_t size)
{
    if (size && count > (SIZE_MAX - (size_t)2 * HUGE_PAGE) / size)
        memory_exhausted();
    size_t alignment = needed * size >= HUGE_PAGE && memory_is_from_malloc() ? HUGE_PAGE : CACHE_LINE;
    size_t bytes = (count * size / alignment + 1) * alignment;
    if (!atomic_load_explicit(&has_allocated, memory_order_relaxed))
        has_allocated = true;
    void *block = memory_is_from_malloc() ? aligned_by_malloc(alignment, bytes)
                                          : host_allocator.acquire(host_allocator.context, bytes, alignment);
    if (!block)
        memory_exhausted();
#ifdef MADV_HUGEPAGE
    // A step reads its large arrays all over, and on small pages would spend much of its time translating addresses.
    // A huge page is resident whole, so only those that will be full are asked for.
    if (alignment == HUGE_PAGE)
        (void)madvise(block, needed * size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return block;
}

void *memory_reserve(size_t count, size_t size)
{
    return memory_reserve_ahead(count, count, size);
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
    if (!block)
        return;
    if (memory_is_from_malloc())
        free(((void *const *)block)[-1]);
    else
        host_allocator.release(host_allocator.context, (void *)block);
}
