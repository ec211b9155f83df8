#include "protocol/base/id_set.h"

#include "base/sort.h"

void id_set_sort(IdList *ids)
{
    KeyArray keys = {0};
    array_each (const carom_id, id, ids)
        array_push(&keys, *id);
    sort_distinct_keys(&keys);
    ids->count = 0;
    array_each (const uint64_t, key, &keys)
        array_push(ids, (carom_id)*key);
    array_free(&keys);
}

bool id_set_has(const IdList *set, carom_id id)
{
    uint32_t position = position_in_order(set->items, set->count, sizeof id, id);
    return position < set->count && set->items[position] == id;
}

// It merges from the back, in place, and then closes the gap that common ids have left.
void id_set_unite(IdList *set, const IdList *other)
{
    if (!other->count)
        return;
    size_t own = set->count, end = own + other->count, next = end;
    array_reserve(set, end);
    for (size_t i = other->count; i > 0; i--) {
        carom_id id = other->items[i - 1];
        for (; own > 0 && set->items[own - 1] >= id; own--)
            if (set->items[own - 1] > id)
                set->items[--next] = set->items[own - 1];
        set->items[--next] = id;
    }
    set->count = (uint32_t)end;
    array_erase(set, own, next - own);
}

void id_set_subtract(IdList *set, const IdList *other)
{
    if (!other->count)
        return;
    uint32_t kept = 0;
    size_t next = 0;
    for (size_t i = 0; i < set->count; i++)
        if (!id_set_walk_to(other, &next, set->items[i]))
            set->items[kept++] = set->items[i];
    set->count = kept;
}

IdList id_set_difference(const IdList *set, const IdList *other)
{
    IdList left = {0};
    id_set_unite(&left, set);
    id_set_subtract(&left, other);
    return left;
}
