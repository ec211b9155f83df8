// What a frame shows: the states of some bodies and soft bodies, each list in rising order of id.
#pragma once

#include "carom/body.h"
#include "carom/soft.h"
#include "protocol/base/buffer.h"

// A zeroed one is empty. Its soft points last until the world next changes.
typedef struct {
    ARRAY(carom_body_state) bodies;
    ARRAY(carom_soft_state) soft;
} FrameState;

void frame_state_free(FrameState *frame);

static inline void frame_state_clear(FrameState *frame)
{
    frame->bodies.count = frame->soft.count = 0;
}

// Everything that can move.
void frame_state_take_all(FrameState *frame, const carom_world *world);

// What the last step moved, and the bodies made or set since. The caller keeps `soft_awake` between
// calls. It lists the soft bodies that were awake, because the step that puts one to sleep also moves it.
void frame_state_take_moved(FrameState *frame, const carom_world *world, IdList *soft_awake);

// Appends the thing, if it still exists.
void frame_state_add(FrameState *frame, const carom_world *world, carom_id id);

// The things in `ids` but the static bodies. The ids must be in rising order.
void frame_state_take_movable(FrameState *frame, const carom_world *world, const IdList *ids);

// Replaces `ids` with those of the frame state, in rising order.
void frame_state_list_ids(const FrameState *frame, IdList *ids);
