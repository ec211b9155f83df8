#include "simulation/world/heaviest.h"

#include <string.h>

#include "simulation/state/state.h"

static int compare_loads(const void *one, const void *other)
{
    const ThingLoad *a = one, *b = other;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    if (a->share != b->share)
        return a->share > b->share ? -1 : 1;
    return a->id > b->id ? -1 : a->id < b->id;
}

// Of all spawned things, by owner and then heaviest first.
static void list_spawned_loads(const Simulation *simulation, HeaviestOwner *heaviest)
{
    const size_t *counts = simulation->entities.counts;
    size_t capacity = counts[CAROM_KIND_BODY] + counts[CAROM_KIND_SOFT], count = 0;
    carom_load *loads = heap_new(carom_load, capacity);
    if (carom_world_loads(simulation->physics, loads, capacity, &count, NULL) != CAROM_OK)
        heap_exhausted();
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += loads[i].milliseconds;
    for (size_t i = 0; i < count; i++) {
        const Entity *entity = entities_find(&simulation->entities, loads[i].id);
        if (entity->label.spawned)
            array_push(&heaviest->things, (ThingLoad){loads[i].id, entity->label.by_player ? entity->label.owner : 0,
                                                      entity_account_owner(entity), loads[i].milliseconds / total});
    }
    free(loads);
    if (heaviest->things.count)
        qsort(heaviest->things.items, heaviest->things.count, sizeof(ThingLoad), compare_loads);
}

HeaviestOwner simulation_find_heaviest_owner(const Simulation *simulation)
{
    HeaviestOwner heaviest = {0};
    if (simulation->entities.tally.totals[RESOURCE_SPAWNED] == 0)
        return heaviest;
    list_spawned_loads(simulation, &heaviest);
    ThingLoad *things = heaviest.things.items;
    uint32_t best_start = 0, best_end = 0;
    for (uint32_t start = 0, end = 0; start < heaviest.things.count; start = end, heaviest.owner_count++) {
        double share = 0;
        for (; end < heaviest.things.count && things[end].owner == things[start].owner; end++)
            share += things[end].share;
        if (share > heaviest.share) {
            heaviest.share = share;
            best_start = start;
            best_end = end;
        }
    }
    heaviest.things.count = best_end - best_start;
    if (best_start)
        memmove(things, things + best_start, heaviest.things.count * sizeof *things);
    return heaviest;
}
