#include "simulation/world/heaviest.h"

#include "base/sort.h"
#include "carom/query.h"
#include "carom/soft.h"
#include "simulation/state/capacity.h"

// Adds a key of the owner and the id for each unit of load, if the thing may be evicted.
static void add_load(const Simulation *simulation, carom_id id, size_t load, KeyArray *keys)
{
    const Entity *entity = entities_find(&simulation->entities, id);
    for (size_t i = 0; entity && entity->label.spawned && i < load; i++)
        array_push(keys, make_key(entity->label.owner, id));
}

// Each of these two returns the whole world's load of its kind.
static size_t add_contact_loads(const Simulation *simulation, KeyArray *keys)
{
    size_t count = carom_world_contact_points(simulation->physics, NULL, 0);
    carom_contact_point *points = heap_new(carom_contact_point, count);
    carom_world_contact_points(simulation->physics, points, count);
    for (size_t i = 0; i < count; i++) {
        add_load(simulation, points[i].a, 1, keys);
        add_load(simulation, points[i].b, 1, keys);
    }
    free(points);
    return 2 * count;
}

static size_t add_soft_loads(const Simulation *simulation, KeyArray *keys)
{
    size_t count = carom_world_ids(simulation->physics, CAROM_KIND_SOFT, NULL, 0), total = 0;
    carom_id *ids = heap_new(carom_id, count);
    carom_world_ids(simulation->physics, CAROM_KIND_SOFT, ids, count);
    for (size_t i = 0; i < count; i++) {
        carom_soft_state state;
        carom_soft_get(simulation->physics, ids[i], &state);
        size_t load = state.asleep ? 0 : state.surface.vertex_count;
        add_load(simulation, ids[i], load, keys);
        total += load;
    }
    free(ids);
    return total;
}

HeaviestOwner simulation_find_heaviest_owner(const Simulation *simulation)
{
    HeaviestOwner heaviest = {0};
    if (!spawn_cap(simulation))
        return heaviest;
    KeyArray keys = {0};
    size_t total = add_contact_loads(simulation, &keys);
    total += add_soft_loads(simulation, &keys);
    sort_keys(keys.items, keys.count);

    // The longest run of keys with one owner.
    size_t best_start = 0, best_end = 0;
    for (size_t start = 0, end = 0; start < keys.count; start = end) {
        while (end < keys.count && keys.items[end] >> 32 == keys.items[start] >> 32)
            end++;
        if (end - start > best_end - best_start) {
            best_start = start;
            best_end = end;
        }
    }
    for (size_t i = best_start; i < best_end; i++) {
        heaviest.owner = (uint32_t)(keys.items[i] >> 32);
        if (i == best_start || keys.items[i] != keys.items[i - 1])
            array_push(&heaviest.ids, (carom_id)keys.items[i]);
    }
    heaviest.spawned_share = total ? (double)keys.count / (double)total : 0;
    array_free(&keys);
    return heaviest;
}
