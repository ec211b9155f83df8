// What a frame shows: the states of some bodies and soft bodies, each list in rising order of id.
#pragma once

#include "carom/body.h"
#include "carom/soft.h"
#include "protocol/base/list.h"

// A zeroed one is empty. Its soft points last until the world next changes.
typedef struct {
    LIST(carom_body_state) bodies;
    LIST(carom_soft_state) soft;
} picture;

void picture_free(picture *shown);

// Everything that can move.
void picture_take_all(picture *shown, const carom_world *world);

// What the last step moved, and the bodies made or set since. `soft_awake` is the caller's memory of which soft
// bodies were awake, since the step that puts one to sleep also moves it.
void picture_take_moved(picture *shown, const carom_world *world, id_list *soft_awake);

// Those of `ids`, which rise, that still exist.
void picture_take(picture *shown, const carom_world *world, const id_list *ids);

// Adds the picture's ids to `ids`, which stay in rising order.
void picture_merge_ids(const picture *shown, id_list *ids);
