#include "snapshot/validation/lists.h"

bool set_fits(const Bitset *set, uint32_t slots)
{
    return set->count == ((uint64_t)slots + 63) / 64 && (slots % 64 == 0 || set->items[slots / 64] >> slots % 64 == 0);
}

bool mark_once(Bitset *seen, uint32_t slots, uint32_t index)
{
    bitset_cover(seen, slots);
    if (index >= slots || bitset_has(seen, index))
        return false;
    bitset_add(seen, index);
    return true;
}

bool lists_vacancies(const IndexArray *list, uint32_t slots, bool (*is_vacant)(const void *set, uint32_t slot),
                     const void *set)
{
    uint32_t vacant = 0;
    for (uint32_t slot = 0; slot < slots; slot++)
        vacant += is_vacant(set, slot);
    Bitset seen = {0};
    bool sound = list->count == vacant;
    for (uint32_t i = 0; sound && i < list->count; i++)
        sound = mark_once(&seen, slots, list->items[i]) && is_vacant(set, list->items[i]);
    array_free(&seen);
    return sound;
}

// A list cannot run in a ring, since the edge at which it closed would have two before it.
bool edges_hold(const EdgeArray *edges, uint32_t first, uint32_t body,
                uint32_t (*body_at)(const void *set, uint32_t at), const void *set, size_t *count)
{
    for (uint32_t at = first, previous = NONE; at != NONE; previous = at, at = edges->items[at].next) {
        if (at >= edges->count || edges->items[at].previous != previous || body_at(set, at) != body)
            return false;
        ++*count;
    }
    return true;
}
