// Sets of ids, as lists in rising order.
#pragma once

#include "protocol/base/buffer.h"

// Makes any list a set.
void id_set_sort(IdList *ids);

bool id_set_has(const IdList *set, carom_id id);

// The same for ids that are asked in rising order. `*next` starts at 0, and keeps the place.
static inline bool id_set_walk_to(const IdList *set, size_t *next, carom_id id)
{
    while (*next < set->count && set->items[*next] < id)
        ++*next;
    return *next < set->count && set->items[*next] == id;
}

// Each changes `set`, in time linear in the sizes of both.
void id_set_unite(IdList *set, const IdList *other);
void id_set_subtract(IdList *set, const IdList *other);

// The ids of the first that the second lacks. The caller frees them.
IdList id_set_difference(const IdList *set, const IdList *other);
