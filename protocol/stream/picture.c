#include "protocol/stream/picture.h"

#include "carom/world.h"

void picture_free(picture *shown)
{
    list_free(&shown->bodies);
    list_free(&shown->soft);
}

static int compare_states(const void *left, const void *right)
{
    carom_id a = ((const carom_body_state *)left)->id, b = ((const carom_body_state *)right)->id;
    return (a > b) - (a < b);
}

static void take_bodies(picture *shown, const carom_world *world, carom_selection selection)
{
    size_t count = carom_body_states(world, selection, shown->bodies.items, shown->bodies.capacity);
    if (count > shown->bodies.capacity) {
        list_reserve(&shown->bodies, count);
        carom_body_states(world, selection, shown->bodies.items, count);
    }
    shown->bodies.count = count;
    size_t sorted = 1;
    while (sorted < count && shown->bodies.items[sorted - 1].id < shown->bodies.items[sorted].id)
        sorted++;
    if (sorted < count)
        qsort(shown->bodies.items, count, sizeof *shown->bodies.items, compare_states);
}

static void take_soft(picture *shown, const carom_world *world)
{
    shown->soft.count = 0;
    size_t count = carom_world_ids(world, CAROM_KIND_SOFT, NULL, 0);
    if (count == 0)
        return;
    carom_id *ids = heap_new(carom_id, count);
    carom_world_ids(world, CAROM_KIND_SOFT, ids, count);
    for (size_t i = 0; i < count; i++)
        carom_soft_get(world, ids[i], list_add(&shown->soft));
    free(ids);
}

void picture_take_all(picture *shown, const carom_world *world)
{
    take_bodies(shown, world, CAROM_SELECT_MOVABLE);
    take_soft(shown, world);
}

void picture_take_moved(picture *shown, const carom_world *world, id_list *soft_awake)
{
    take_bodies(shown, world, CAROM_SELECT_MOVED);
    take_soft(shown, world);
    size_t kept = 0, next = 0;
    list_each (const carom_soft_state, state, &shown->soft) {
        while (next < soft_awake->count && soft_awake->items[next] < state->id)
            next++;
        if (!state->asleep || (next < soft_awake->count && soft_awake->items[next] == state->id))
            shown->soft.items[kept++] = *state;
    }
    shown->soft.count = kept;
    soft_awake->count = 0;
    list_each (const carom_soft_state, state, &shown->soft) {
        if (!state->asleep)
            list_push(soft_awake, state->id);
    }
}

void picture_take(picture *shown, const carom_world *world, const id_list *ids)
{
    shown->bodies.count = shown->soft.count = 0;
    list_each (const carom_id, id, ids) {
        carom_body_state body;
        carom_soft_state soft;
        if (carom_body_get(world, *id, &body) == CAROM_OK)
            list_push(&shown->bodies, body);
        else if (carom_soft_get(world, *id, &soft) == CAROM_OK)
            list_push(&shown->soft, soft);
    }
}

// Both kinds of state begin with their id.
static void merge_ids(const void *states, size_t count, size_t size, id_list *ids)
{
    if (count == 0)
        return;
    id_list merged = {0};
    list_reserve(&merged, ids->count + count);
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        carom_id id = *(const carom_id *)((const char *)states + i * size);
        for (; next < ids->count && ids->items[next] <= id; next++) {
            if (ids->items[next] < id)
                merged.items[merged.count++] = ids->items[next];
        }
        merged.items[merged.count++] = id;
    }
    while (next < ids->count)
        merged.items[merged.count++] = ids->items[next++];
    list_free(ids);
    *ids = merged;
}

void picture_merge_ids(const picture *shown, id_list *ids)
{
    merge_ids(shown->bodies.items, shown->bodies.count, sizeof *shown->bodies.items, ids);
    merge_ids(shown->soft.items, shown->soft.count, sizeof *shown->soft.items, ids);
}
