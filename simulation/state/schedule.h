// When script entries and the rules' timers come due. They go by the world's time, so a change of rate moves none.
#pragma once

#include "carom/world.h"

// In seconds.
typedef struct {
    double time;  // when it first comes due
    double every; // 0 if it comes once
} Schedule;

// At the start of the world's present tick.
static inline double world_seconds(const carom_world_def *def)
{
    return def->clock.offset + (double)def->tick / def->rate;
}

// The first tick that starts at or after the time. It may be negative, or beyond any integer.
double tick_at(const carom_world_def *def, double time);

// How often it has come due since the last tick started.
double schedule_times_due(Schedule schedule, const carom_world_def *def);

// The next tick at which it is due, from the present one on; infinite if there is none.
double schedule_next_tick(Schedule schedule, const carom_world_def *def);
