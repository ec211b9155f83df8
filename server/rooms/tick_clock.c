#include "server/rooms/tick_clock.h"

#include <assert.h>
#include <math.h>

static const double MAX_LAG = 0.5;       // the most seconds that a world tries to make up
static const double OVERLOAD_MEMORY = 2; // seconds for which it counts as overloaded after it drops ticks

void tick_clock_set_rate(TickClock *tick_clock, double rate, double now)
{
    assert(rate >= 0);
    double period = rate > 0 ? 1 / rate : 0;
    if (period != tick_clock->period)
        *tick_clock = (TickClock){.period = period, .due_at = now + period};
}

uint64_t tick_clock_owed(const TickClock *tick_clock, double now)
{
    return tick_clock->period > 0 && now >= tick_clock->due_at
               ? 1 + (uint64_t)((now - tick_clock->due_at) / tick_clock->period)
               : 0;
}

double tick_clock_lag(const TickClock *tick_clock, double now)
{
    return tick_clock->period > 0 ? fmax(0, now - tick_clock->due_at) : 0;
}

void tick_clock_advance(TickClock *tick_clock, uint64_t ticks, bool awake, double now)
{
    tick_clock->due_at += (double)ticks * tick_clock->period;
    if (!awake || tick_clock_lag(tick_clock, now) <= MAX_LAG)
        return;
    tick_clock->due_at = now - MAX_LAG;
    tick_clock->overloaded_until = now + OVERLOAD_MEMORY;
}

double tick_clock_due_at(const TickClock *tick_clock, uint64_t skipped)
{
    return tick_clock->period > 0 ? tick_clock->due_at + (double)skipped * tick_clock->period : INFINITY;
}
