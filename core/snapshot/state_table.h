// The one list of what makes up a world's state, which saving, restoring, hashing and freeing all follow.
// Each entry has its check in snapshot/validation/.
#pragma once

#include "base/array.h"
#include "carom/types.h"

typedef struct {
    size_t offset; // in the world
    size_t size;   // of the value, or of each item
    bool is_array;
    bool hashed; // false for what only serves reports, and may differ between worlds that step alike
} StateEntry;

extern const StateEntry state_table[];
extern const size_t state_table_count;

// Any ARRAY, whatever its items.
typedef ARRAY(char) AnyArray;

typedef struct {
    const char *bytes;
    size_t size;
} ByteSpan;

ByteSpan state_bytes(const carom_world *world, const StateEntry *entry);

// An array must already have room.
void set_state_bytes(carom_world *world, const StateEntry *entry, ByteSpan span);
void reserve_state(carom_world *world, const StateEntry *entry, size_t size);

uint64_t hash_bytes(uint64_t seed, ByteSpan span);

// Releases the assets too.
void free_state(carom_world *world);
