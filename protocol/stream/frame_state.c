#include "protocol/stream/frame_state.h"

#include "carom/world.h"
#include "protocol/base/id_set.h"

void frame_state_free(FrameState *frame)
{
    array_free(&frame->bodies);
    array_free(&frame->soft);
}

static int compare_states(const void *left, const void *right)
{
    carom_id a = ((const carom_body_state *)left)->id, b = ((const carom_body_state *)right)->id;
    return (a > b) - (a < b);
}

static void take_bodies(FrameState *frame, const carom_world *world, carom_selection selection)
{
    size_t count = carom_body_states(world, selection, frame->bodies.items, frame->bodies.capacity);
    if (count > frame->bodies.capacity) {
        array_reserve(&frame->bodies, count);
        carom_body_states(world, selection, frame->bodies.items, count);
    }
    frame->bodies.count = count;
    size_t sorted = 1;
    while (sorted < count && frame->bodies.items[sorted - 1].id < frame->bodies.items[sorted].id)
        sorted++;
    if (sorted < count)
        qsort(frame->bodies.items, count, sizeof *frame->bodies.items, compare_states);
}

static void take_soft(FrameState *frame, const carom_world *world)
{
    frame->soft.count = 0;
    size_t count = carom_world_ids(world, CAROM_KIND_SOFT, NULL, 0);
    if (count == 0)
        return;
    carom_id *ids = heap_new(carom_id, count);
    carom_world_ids(world, CAROM_KIND_SOFT, ids, count);
    for (size_t i = 0; i < count; i++)
        carom_soft_get(world, ids[i], array_add(&frame->soft));
    free(ids);
}

void frame_state_take_all(FrameState *frame, const carom_world *world)
{
    take_bodies(frame, world, CAROM_SELECT_MOVABLE);
    take_soft(frame, world);
}

void frame_state_take_moved(FrameState *frame, const carom_world *world, IdList *soft_awake)
{
    take_bodies(frame, world, CAROM_SELECT_MOVED);
    take_soft(frame, world);
    size_t kept = 0, next = 0;
    array_each (const carom_soft_state, state, &frame->soft) {
        while (next < soft_awake->count && soft_awake->items[next] < state->id)
            next++;
        if (!state->asleep || (next < soft_awake->count && soft_awake->items[next] == state->id))
            frame->soft.items[kept++] = *state;
    }
    frame->soft.count = kept;
    soft_awake->count = 0;
    array_each (const carom_soft_state, state, &frame->soft) {
        if (!state->asleep)
            array_push(soft_awake, state->id);
    }
}

void frame_state_add(FrameState *frame, const carom_world *world, carom_id id)
{
    carom_body_state body;
    carom_soft_state soft;
    if (carom_body_get(world, id, &body) == CAROM_OK)
        array_push(&frame->bodies, body);
    else if (carom_soft_get(world, id, &soft) == CAROM_OK)
        array_push(&frame->soft, soft);
}

void frame_state_take_movable(FrameState *frame, const carom_world *world, const IdList *ids)
{
    frame_state_clear(frame);
    array_each (const carom_id, id, ids)
        frame_state_add(frame, world, *id);
    uint32_t kept = 0;
    array_each (const carom_body_state, state, &frame->bodies) {
        carom_body_def def;
        if (state->mass > 0 ||
            (carom_body_definition(world, state->id, &def) == CAROM_OK && def.motion != CAROM_MOTION_STATIC))
            frame->bodies.items[kept++] = *state;
    }
    frame->bodies.count = kept;
}

void frame_state_list_ids(const FrameState *frame, IdList *ids)
{
    IdList soft = {0};
    ids->count = 0;
    array_each (const carom_body_state, state, &frame->bodies)
        array_push(ids, state->id);
    array_each (const carom_soft_state, state, &frame->soft)
        array_push(&soft, state->id);
    id_set_unite(ids, &soft);
    array_free(&soft);
}
