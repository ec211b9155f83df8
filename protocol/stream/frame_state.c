#include "protocol/stream/frame_state.h"

#include "carom/world.h"

void frame_state_free(FrameState *state)
{
    array_free(&state->bodies);
    array_free(&state->soft);
}

static int compare_states(const void *left, const void *right)
{
    carom_id a = ((const carom_body_state *)left)->id, b = ((const carom_body_state *)right)->id;
    return (a > b) - (a < b);
}

static void take_bodies(FrameState *state, const carom_world *world, carom_selection selection)
{
    size_t count = carom_body_states(world, selection, state->bodies.items, state->bodies.capacity);
    if (count > state->bodies.capacity) {
        array_reserve(&state->bodies, count);
        carom_body_states(world, selection, state->bodies.items, count);
    }
    state->bodies.count = count;
    size_t sorted = 1;
    while (sorted < count && state->bodies.items[sorted - 1].id < state->bodies.items[sorted].id)
        sorted++;
    if (sorted < count)
        qsort(state->bodies.items, count, sizeof *state->bodies.items, compare_states);
}

static void take_soft(FrameState *state, const carom_world *world)
{
    state->soft.count = 0;
    size_t count = carom_world_ids(world, CAROM_KIND_SOFT, NULL, 0);
    if (count == 0)
        return;
    carom_id *ids = heap_new(carom_id, count);
    carom_world_ids(world, CAROM_KIND_SOFT, ids, count);
    for (size_t i = 0; i < count; i++)
        carom_soft_get(world, ids[i], array_add(&state->soft));
    free(ids);
}

void frame_state_take_all(FrameState *state, const carom_world *world)
{
    take_bodies(state, world, CAROM_SELECT_MOVABLE);
    take_soft(state, world);
}

void frame_state_take_moved(FrameState *shown, const carom_world *world, IdList *soft_awake)
{
    take_bodies(shown, world, CAROM_SELECT_MOVED);
    take_soft(shown, world);
    size_t kept = 0, next = 0;
    array_each (const carom_soft_state, state, &shown->soft) {
        while (next < soft_awake->count && soft_awake->items[next] < state->id)
            next++;
        if (!state->asleep || (next < soft_awake->count && soft_awake->items[next] == state->id))
            shown->soft.items[kept++] = *state;
    }
    shown->soft.count = kept;
    soft_awake->count = 0;
    array_each (const carom_soft_state, state, &shown->soft) {
        if (!state->asleep)
            array_push(soft_awake, state->id);
    }
}

void frame_state_take(FrameState *state, const carom_world *world, const IdList *ids)
{
    state->bodies.count = state->soft.count = 0;
    array_each (const carom_id, id, ids) {
        carom_body_state body;
        carom_soft_state soft;
        if (carom_body_get(world, *id, &body) == CAROM_OK)
            array_push(&state->bodies, body);
        else if (carom_soft_get(world, *id, &soft) == CAROM_OK)
            array_push(&state->soft, soft);
    }
}

// Both kinds of state begin with their id.
static void merge_ids(const void *states, size_t count, size_t size, IdList *ids)
{
    if (count == 0)
        return;
    IdList merged = {0};
    array_reserve(&merged, ids->count + count);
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
    array_free(ids);
    *ids = merged;
}

void frame_state_merge_ids(const FrameState *state, IdList *ids)
{
    merge_ids(state->bodies.items, state->bodies.count, sizeof *state->bodies.items, ids);
    merge_ids(state->soft.items, state->soft.count, sizeof *state->soft.items, ids);
}
