// Typed arrays that grow, and a buffer of bytes. A zeroed one is empty.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "carom/types.h"
#include "protocol/base/heap.h"

#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

typedef LIST(uint8_t) buffer;
typedef LIST(carom_id) id_list;

// Returns the items in a block that holds at least `wanted`.
void *list_grow(void *items, size_t *capacity, size_t wanted, size_t size);
void list_shift(void *items, size_t count, size_t from, size_t to, size_t size);

#define list_reserve(list, wanted)                                                                                     \
    ((void)((list)->items = list_grow((list)->items, &(list)->capacity, wanted, sizeof *(list)->items)))

// The address of a new last item, left as it comes.
#define list_add(list) (list_reserve(list, (list)->count + 1), &(list)->items[(list)->count++])

// The value must not read the list, which may move.
#define list_push(list, ...) ((void)(*list_add(list) = (__VA_ARGS__)))

// Keeps the order of the rest.
#define list_insert(list, index, ...)                                                                                  \
    (list_reserve(list, (list)->count + 1),                                                                            \
     list_shift((list)->items, (list)->count++, index, (index) + 1, sizeof *(list)->items),                            \
     (void)((list)->items[index] = (__VA_ARGS__)))

// Removes `number` items from `index` on, and keeps the order of the rest.
#define list_erase(list, index, number)                                                                                \
    (list_shift((list)->items, (list)->count, (index) + (number), index, sizeof *(list)->items),                       \
     (void)((list)->count -= (number)))

#define list_free(list) (free((list)->items), (list)->items = NULL, (void)((list)->count = (list)->capacity = 0))

#define list_each(type, item, list)                                                                                    \
    for (type *item = (list)->items; item && item < (list)->items + (list)->count; item++)

void buffer_append(buffer *bytes, const void *data, size_t size);

bool id_list_has(const id_list *ids, carom_id id);
void id_list_include(id_list *ids, carom_id id);
void id_list_exclude(id_list *ids, carom_id id);
