#include "server/host/tick_clock.h"

#include <math.h>

static const double MOST_LAG = 0.5;      // s that a world tries to make up
static const double OVERLOAD_MEMORY = 2; // s for which it counts as overloaded after giving time up

void tick_clock_set_rate(tick_clock *timing, double rate, double now)
{
    double period = rate > 0 ? 1 / rate : 0;
    if (period != timing->period)
        *timing = (tick_clock){.period = period, .due_at = now + period};
}

uint64_t tick_clock_owed(const tick_clock *timing, double now)
{
    return timing->period > 0 && now >= timing->due_at ? 1 + (uint64_t)((now - timing->due_at) / timing->period) : 0;
}

double tick_clock_lag(const tick_clock *timing, double now)
{
    return timing->period > 0 ? fmax(0, now - timing->due_at) : 0;
}

void tick_clock_advance(tick_clock *timing, uint64_t ticks, bool awake, double now)
{
    timing->due_at += (double)ticks * timing->period;
    if (!awake || tick_clock_lag(timing, now) <= MOST_LAG)
        return;
    timing->due_at = now - MOST_LAG;
    timing->overloaded_until = now + OVERLOAD_MEMORY;
}

double tick_clock_due_at(const tick_clock *timing, uint64_t skipped)
{
    return timing->period > 0 ? timing->due_at + (double)skipped * timing->period : INFINITY;
}
