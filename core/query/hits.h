// What queries find: one hit, or one for each body.
#pragma once

#include "base/hash_table.h"
#include "carom/query.h"
#include "math/precise.h"

static inline carom_hit hit_of(carom_id id, Dvec3 point, Dvec3 normal)
{
    return (carom_hit){id, point, normal, .part = NONE, .triangle = NONE, .vertex = NONE};
}

// Whether a hit at a distance or time beats the best so far, whose id is 0 if there is none. A tie goes to the lower
// id, because the order of a tree's leaves is not part of the world's state.
static inline bool comes_first(double measure, carom_id id, double best, carom_id best_id)
{
    return !best_id || measure < best || (measure == best && id < best_id);
}

// A zeroed one is empty.
typedef struct {
    ARRAY(carom_hit) hits;
    HashTable indices; // by id
} HitList;

// Keeps the hit, unless its body has one that is no later.
void hit_list_offer(HitList *list, carom_hit hit);

// Nearest or earliest first. Nothing may be offered afterwards.
void hit_list_sort(HitList *list);
void hit_list_free(HitList *list);
