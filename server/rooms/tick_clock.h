// Holds a world to its rate. Ticks have absolute deadlines, so lateness does not add up. A world that falls too far
// behind drops the ticks that it owes, so that its time runs slow. Times are in seconds.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A zeroed one is stopped.
typedef struct {
    double period;           // 0 while it is stopped
    double due_at;           // the deadline of the next tick
    double overloaded_until; // it has dropped ticks lately
} TickClock;

// Starts the clock, changes its rate, or with a rate of 0 stops it.
void tick_clock_set_rate(TickClock *tick_clock, double rate, double now);

// The number of ticks whose deadlines have passed.
uint64_t tick_clock_owed(const TickClock *tick_clock, double now);

// How late the next tick is.
double tick_clock_lag(const TickClock *tick_clock, double now);

// Counts ticks as done. A sleeping world takes its ticks late and in bunches on purpose, so it never drops any.
void tick_clock_advance(TickClock *tick_clock, uint64_t ticks, bool awake, double now);

// The deadline of the tick after the next `skipped` ones; INFINITY while it is stopped.
double tick_clock_due_at(const TickClock *tick_clock, uint64_t skipped);
