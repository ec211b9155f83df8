// A hash table from 64-bit keys to indices, for matching up edges.
#pragma once

#include "base/sort.h"

typedef struct {
    uint64_t key;
    uint32_t value;
    bool used;
} key_slot;

// A zeroed table is empty.
typedef struct {
    ARRAY(key_slot) slots;
    uint32_t count;
} key_table;

typedef struct {
    uint32_t value;
    bool added;
} key_entry;

// Gives the key this value, unless it has one already.
key_entry key_table_put(key_table *table, uint64_t key, uint32_t value);
void key_table_clear(key_table *table);
void key_table_free(key_table *table);
