#include "protocol/base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/heap.h"

// Chunks double, so that a message takes little and a large scene takes blocks that go back to the system.
enum { FIRST_CHUNK = 1024, LARGEST_CHUNK = 4 << 20, ALIGNMENT = sizeof(double) };

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t used, size;
    double bytes[];
};

struct ArenaCleanup {
    struct ArenaCleanup *previous;
    void (*release)(void *item);
    void *item;
};

static struct ArenaChunk *add_chunk(Arena *arena, size_t wanted)
{
    size_t size = arena->chunk ? 2 * arena->chunk->size : FIRST_CHUNK;
    size = size > LARGEST_CHUNK ? LARGEST_CHUNK : size;
    size = size < wanted ? wanted : size;
    struct ArenaChunk *chunk = heap_allocate(1, sizeof *chunk + size);
    chunk->previous = arena->chunk;
    chunk->size = size;
    arena->chunk = chunk;
    return chunk;
}

size_t arena_block_size(size_t count, size_t size)
{
    if (count > SIZE_MAX / 4 / size)
        heap_exhausted();
    return (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

void *arena_allocate(Arena *arena, size_t count, size_t size)
{
    size_t wanted = arena_block_size(count, size);
    struct ArenaChunk *chunk = arena->chunk;
    if (!chunk || chunk->size - chunk->used < wanted)
        chunk = add_chunk(arena, wanted);
    void *block = (char *)chunk->bytes + chunk->used;
    chunk->used += wanted;
    return block;
}

char *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_allocate(arena, size + 1, 1);
    if (size)
        memcpy(copy, bytes, size);
    return copy;
}

void arena_defer(Arena *arena, void (*release)(void *item), void *item)
{
    struct ArenaCleanup *cleanup = arena_new(arena, struct ArenaCleanup, 1);
    *cleanup = (struct ArenaCleanup){arena->cleanups, release, item};
    arena->cleanups = cleanup;
}

void arena_free(Arena *arena)
{
    for (const struct ArenaCleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->previous)
        cleanup->release(cleanup->item);
    for (struct ArenaChunk *chunk = arena->chunk, *previous = NULL; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}
