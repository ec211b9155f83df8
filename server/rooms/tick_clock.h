// Holds a world to its rate. Ticks have absolute deadlines, so lateness does not add up; a world that falls too far
// behind gives the time up, and runs slow.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A zeroed one is stopped.
typedef struct {
    double period; // s; 0 while it is stopped
    double due_at; // the next tick
    double overloaded_until;
} TickClock;

// Starts the clock, changes its rate, or with a rate of 0 stops it.
void tick_clock_set_rate(TickClock *tick_clock, double rate, double now);

uint64_t tick_clock_owed(const TickClock *tick_clock, double now);

// Seconds by which the next tick is late.
double tick_clock_lag(const TickClock *tick_clock, double now);

// Counts ticks as done. Only a world that is awake ever gives time up.
void tick_clock_advance(TickClock *tick_clock, uint64_t ticks, bool awake, double now);

// When the tick is due that follows `skipped` others.
double tick_clock_due_at(const TickClock *tick_clock, uint64_t skipped);
