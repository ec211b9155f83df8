// The project's hash table, from 64-bit keys to indices. It probes linearly, and is at most half full.
// A key that does not fit in 64 bits goes in by its hash. Several entries may then share a key, and the caller tells
// them apart by what their indices lead to.
#pragma once

#include <stdbool.h>

#include "base/array.h"

typedef struct {
    uint64_t key;
    uint32_t value;
    bool used;
} HashSlot;

// A zeroed table is empty.
typedef struct {
    HashSlot *slots;
    uint32_t count, capacity; // the capacity is 0 or a power of two
} HashTable;

// Adds an entry, even if the key has some already. `value` must not be NONE.
void hash_table_add(HashTable *table, uint64_t key, uint32_t value);

// The key's next value, or NONE after the last. `*probes` starts at 0. They come in no set order.
uint32_t hash_table_next(const HashTable *table, uint64_t key, uint32_t *probes);

// The table must not change during the loop.
#define hash_table_each(value, table, key)                                                                             \
    for (uint32_t value##_probes = 0, value; (value = hash_table_next(table, key, &value##_probes)) != NONE;)

typedef struct {
    uint32_t value;
    bool added;
} HashEntry;

// Gives the key this value, unless it has one already. Returns the value that it then has.
HashEntry hash_table_put(HashTable *table, uint64_t key, uint32_t value);

// The table must have this entry.
void hash_table_remove(HashTable *table, uint64_t key, uint32_t value);

// Empties the table, and keeps its memory.
void hash_table_clear(HashTable *table);
void hash_table_free(HashTable *table);
