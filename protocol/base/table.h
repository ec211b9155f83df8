// A hash table from bytes to a number. It keeps pointers to its keys, not copies. A zeroed one is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct table_slot *slots;
    size_t count, capacity;
} table;

bool table_find(const table *map, const void *key, size_t size, size_t *number);

// The key must not be there yet.
void table_insert(table *map, const void *key, size_t size, size_t number);
void table_remove(table *map, const void *key, size_t size);
void table_free(table *map);
