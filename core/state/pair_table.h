// From two bodies to their contact. It is derived from the contacts, and no part of the state.
#pragma once

#include "base/array.h"

typedef struct {
    uint32_t low, high; // the bodies; both 0 in an empty entry
    uint32_t index;
} pair_entry;

// Open addressing with linear probing, at most half full. A zeroed one is empty.
typedef struct {
    ARRAY(pair_entry) entries;
    uint32_t used;
} pair_table;

// NONE if the pair is absent.
uint32_t pair_table_find(const pair_table *table, uint32_t one, uint32_t other);
void pair_table_add(pair_table *table, uint32_t one, uint32_t other, uint32_t index);
void pair_table_remove(pair_table *table, uint32_t one, uint32_t other);
void pair_table_clear(pair_table *table);
