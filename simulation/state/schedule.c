#include "simulation/state/schedule.h"

#include <assert.h>
#include <math.h>

// In ticks. A time such as 0.1 s has no exact double, and must not miss its tick by that rounding.
static const double TICK_TOLERANCE = 1e-6;

static double start_of_tick(const carom_world_def *def)
{
    assert(def->rate > 0);
    return def->clock.offset + ((double)def->tick + TICK_TOLERANCE) / def->rate;
}

static double start_of_last_tick(const carom_world_def *def)
{
    if (def->clock.last_rate > 0)
        return world_seconds(def) - (1 - TICK_TOLERANCE) / def->clock.last_rate;
    return def->clock.offset + ((double)def->tick - 1 + TICK_TOLERANCE) / def->rate;
}

// How often it has come due, up to and including that time.
static double times_until(Schedule schedule, double time)
{
    double elapsed = time - schedule.time;
    if (elapsed < 0)
        return 0;
    return schedule.every > 0 ? floor(elapsed / schedule.every) + 1 : 1;
}

double tick_at(const carom_world_def *def, double time)
{
    return ceil((time - def->clock.offset) * def->rate - TICK_TOLERANCE);
}

double schedule_times_due(Schedule schedule, const carom_world_def *def)
{
    return times_until(schedule, start_of_tick(def)) - times_until(schedule, start_of_last_tick(def));
}

double schedule_next_tick(Schedule schedule, const carom_world_def *def)
{
    double past = times_until(schedule, start_of_last_tick(def));
    if (past > 0 && schedule.every <= 0)
        return INFINITY;
    return fmax(tick_at(def, schedule.time + past * schedule.every), (double)def->tick);
}
