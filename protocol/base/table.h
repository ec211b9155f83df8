// A hash table from bytes to a number. It keeps pointers to its keys, not copies. A zeroed one is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct table_slot *slots;
    size_t count, capacity;
} Table;

bool table_find(const Table *table, const void *key, size_t size, size_t *number);

// The key must not be there yet.
void table_insert(Table *table, const void *key, size_t size, size_t number);
void table_remove(Table *table, const void *key, size_t size);
void table_free(Table *table);
