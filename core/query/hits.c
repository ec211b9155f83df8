#include "query/hits.h"

#include <stdlib.h>

#include "base/work_meter.h"

_Static_assert(CAROM_NO_INDEX == NONE, "hits are filled with the core's own indices");

// A query sets only one of the two.
static double measure_of(const carom_hit *hit)
{
    return hit->distance + hit->time;
}

void hit_list_offer(HitList *list, carom_hit hit)
{
    assert(hit.body);
    work_charge(WORK_LISTED_HIT);
    HashEntry entry = hash_table_put(&list->indices, hit.body, list->hits.count);
    if (entry.added)
        array_push(&list->hits, hit);
    else if (measure_of(&hit) < measure_of(&list->hits.items[entry.value]))
        list->hits.items[entry.value] = hit;
}

static int compare_hits(const void *one, const void *other)
{
    const carom_hit *a = one, *b = other;
    return comes_first(measure_of(b), b->body, measure_of(a), a->body) -
           comes_first(measure_of(a), a->body, measure_of(b), b->body);
}

void hit_list_sort(HitList *list)
{
    if (list->hits.count)
        qsort(list->hits.items, list->hits.count, sizeof *list->hits.items, compare_hits);
}

void hit_list_free(HitList *list)
{
    array_free(&list->hits);
    hash_table_free(&list->indices);
}
