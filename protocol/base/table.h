// A map from bytes, such as a user's name for a body, to a number. It keeps pointers to its keys, not copies. It is the
// core's hash table under a keyed hash, so a client cannot slow it down with keys that collide.
#pragma once

#include "base/hash_table.h"

typedef struct {
    const void *key;
    size_t size, number;
} TableEntry;

// A zeroed table is empty.
typedef struct {
    ARRAY(TableEntry) entries;
    HashTable indices; // of the entries, by the hashes of their keys
} Table;

bool table_find(const Table *table, const void *key, size_t size, size_t *number);

// The key must not be there yet.
void table_insert(Table *table, const void *key, size_t size, size_t number);

// Does nothing if the key is not there.
void table_remove(Table *table, const void *key, size_t size);
void table_free(Table *table);
