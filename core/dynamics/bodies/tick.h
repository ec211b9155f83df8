// What the phases of a step need to know of the world's settings and clock.
#pragma once

#include "math/precise.h"

typedef struct {
    uint64_t index; // ticks since the start
    double rate;    // ticks a second
    float duration; // s
    uint32_t substeps;
    Vec3 gravity;            // m/s²
    double bounce_threshold; // m/s: a slower impact has no restitution
    carom_integrator integrator;
    double time_offset; // s: the time at tick 0, had the rate always been this one
} TickSettings;

// The time at which the tick begins, in seconds.
static inline double tick_time(const TickSettings *tick)
{
    return tick->time_offset + (double)tick->index / tick->rate;
}
