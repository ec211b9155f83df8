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

void id_set_unite(IdList *set, const IdList *other)
{
    if (!other->count)
        return;
    IdList united = {0};
    array_reserve(&united, (size_t)set->count + other->count);
    size_t next = 0;
    array_each (const carom_id, id, other) {
        for (; next < set->count && set->items[next] <= *id; next++)
            if (set->items[next] < *id)
                united.items[united.count++] = set->items[next];
        united.items[united.count++] = *id;
    }
    while (next < set->count)
        united.items[united.count++] = set->items[next++];
    array_free(set);
    *set = united;
}

IdList id_set_difference(const IdList *set, const IdList *other)
{
    IdList left = {0};
    size_t next = 0;
    array_each (const carom_id, id, set) {
        while (next < other->count && other->items[next] < *id)
            next++;
        if (next == other->count || other->items[next] != *id)
            array_push(&left, *id);
    }
    return left;
}

void id_set_subtract(IdList *set, const IdList *other)
{
    if (!other->count)
        return;
    IdList left = id_set_difference(set, other);
    array_free(set);
    *set = left;
}
