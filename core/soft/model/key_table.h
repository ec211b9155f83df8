// A hash table from 64-bit keys to indices, for matching up edges.
#pragma once

#include "base/sort.h"

typedef struct {
    uint64_t key;
    uint32_t value;
    bool used;
} KeySlot;

// A zeroed table is empty.
typedef struct {
    ARRAY(KeySlot) slots;
    uint32_t count;
} KeyTable;

typedef struct {
    uint32_t value;
    bool added;
} KeyEntry;

// Gives the key this value, unless it has one already.
KeyEntry key_table_put(KeyTable *table, uint64_t key, uint32_t value);
void key_table_clear(KeyTable *table);
void key_table_free(KeyTable *table);
