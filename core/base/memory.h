// The core's only way to the heap. Allocation never returns NULL: it unwinds to the nearest guard on this thread,
// which every public function that allocates sets up, so the code between them needs no checks.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Runs `work`, and returns false if it ran out of memory. Blocks that only its local variables point to then leak.
bool memory_guard(void (*work)(void *context), void *context);

// Unwinds to the nearest guard.
_Noreturn void memory_exhausted(void);

// Blocks are aligned to a cache line. A reserved one is not initialised; an allocated one is zeroed.
void *memory_reserve(size_t count, size_t size);
void *memory_reserve_ahead(size_t count, size_t needed, size_t size); // only `needed` items are sure to be used
void *memory_allocate(size_t count, size_t size);
void *memory_duplicate(const void *items, size_t count, size_t size);
void memory_free(const void *block);

// If not, the pages are the host program's, and the system must be given no advice about them.
bool memory_is_from_malloc(void);

#define allocate(type, count) ((type *)memory_allocate((count), sizeof(type)))
#define duplicate(type, items, count) ((type *)memory_duplicate((items), (count), sizeof(type)))
