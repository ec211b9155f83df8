// The one list of what makes up a world's state, which saving, restoring, hashing and freeing all follow.
// Each entry has its check in snapshot/validation/.
#pragma once

#include "snapshot/stale_blocks.h"

typedef struct {
    size_t part;   // the offset of its part's pointer in WorldState
    size_t offset; // within that part
    size_t size;   // of the value, or of each item
    bool is_array;
    bool hashed; // false for what only serves reports, and may differ between worlds that step alike
    SlotKind slots;
    uint32_t items_a_slot;
} StateEntry;

extern const StateEntry state_table[];
extern const size_t state_table_count;

// Any ARRAY, whatever its items.
typedef ARRAY(char) AnyArray;

typedef struct {
    const char *bytes;
    size_t size;
} ByteSpan;

ByteSpan state_bytes(const WorldState *state, const StateEntry *entry);

// An array must already have the capacity.
void set_state_bytes(const WorldState *state, const StateEntry *entry, ByteSpan span);

// The same, where only the stale blocks can differ.
void update_state_bytes(const WorldState *state, const StateEntry *entry, ByteSpan span, const StaleBlocks *stale);

void reserve_state(const WorldState *state, const StateEntry *entry, size_t size);

uint64_t hash_state(const WorldState *state);

// Releases the assets too.
void free_state(const WorldState *state);
