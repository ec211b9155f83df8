// Many allocations with one lifetime. A zeroed arena is empty.
#pragma once

#include <stddef.h>

typedef struct {
    struct ArenaChunk *chunk;
    struct ArenaCleanup *cleanups;
} Arena;

// Zeroed, and aligned for doubles and pointers.
void *arena_allocate(Arena *arena, size_t count, size_t size);

// The bytes of the arena that such an allocation takes.
size_t arena_block_size(size_t count, size_t size);

// Adds a terminating zero.
char *arena_copy(Arena *arena, const void *bytes, size_t size);

// Calls `release(item)` when the arena is freed, latest first.
void arena_defer(Arena *arena, void (*release)(void *item), void *item);

void arena_free(Arena *arena);

#define arena_new(arena, type, count) ((type *)arena_allocate((arena), (count), sizeof(type)))
