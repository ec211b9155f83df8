#include "protocol/base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/heap.h"

// Chunks double, so that a message takes little and a large scene takes blocks that go back to the system.
enum { FIRST_CHUNK = 1024, LARGEST_CHUNK = 4 << 20, ALIGNMENT = sizeof(double) };

struct arena_chunk {
    struct arena_chunk *previous;
    size_t used, size;
    double bytes[];
};

struct arena_cleanup {
    struct arena_cleanup *previous;
    void (*release)(void *item);
    void *item;
};

static struct arena_chunk *add_chunk(Arena *arena, size_t wanted)
{
    size_t size = arena->chunk ? 2 * arena->chunk->size : FIRST_CHUNK;
    size = size > LARGEST_CHUNK ? LARGEST_CHUNK : size;
    size = size < wanted ? wanted : size;
    struct arena_chunk *chunk = heap_allocate(1, sizeof *chunk + size);
    chunk->previous = arena->chunk;
    chunk->size = size;
    arena->chunk = chunk;
    return chunk;
}

void *arena_allocate(Arena *arena, size_t count, size_t size)
{
    if (count > SIZE_MAX / 4 / size)
        heap_exhausted();
    size_t wanted = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_chunk *chunk = arena->chunk;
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
    struct arena_cleanup *cleanup = arena_new(arena, struct arena_cleanup, 1);
    *cleanup = (struct arena_cleanup){arena->cleanups, release, item};
    arena->cleanups = cleanup;
}

void arena_free(Arena *arena)
{
    for (const struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->previous)
        cleanup->release(cleanup->item);
    for (struct arena_chunk *chunk = arena->chunk, *previous = NULL; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}
