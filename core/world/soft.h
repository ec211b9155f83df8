// Where soft bodies join the world.
#pragma once

#include "soft/anchors.h"
#include "world/world.h"

// Wakes soft bodies whose surroundings have changed, finds what is near the awake ones, and wakes what they may touch.
void begin_soft_bodies(carom_world *world, carom_jobs *jobs);

// Ends their tick, and removes those that blew up or left the bounds.
void finish_soft_bodies(carom_world *world, carom_jobs *jobs);

// With `announce`, an event tells of each thing that goes.
void remove_soft(carom_world *world, carom_id id, bool announce);

// Before a body goes: its hair goes too, and the pins on it let go.
void drop_pins(carom_world *world, uint32_t body, bool announce);
