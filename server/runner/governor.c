#include "server/runner/governor.h"

#include <assert.h>
#include <math.h>

// Bounding-volume tests a tick. With fewer than the minimum, meshes sink into each other and are left to continuous
// collision, which costs more than the tests that were saved.
enum { DEFAULT_CEILING = 4000000, MIN_BUDGET = 10000, MIN_BUDGET_PER_BODY = 50 };

static const double DECISION_PERIOD = 0.25; // seconds

// The load is the share of a tick's period that its step takes. Above HIGH_LOAD the budget is scaled by
// TARGET_LOAD / load, but by no less than MAX_CUT at once. Below LOW_LOAD it is scaled by GROWTH.
static const double HIGH_LOAD = 0.85, TARGET_LOAD = 0.7, LOW_LOAD = 0.5;
static const double MAX_CUT = 0.25, GROWTH = 1.25;

Governor governor_start(uint64_t scene_budget, double rate)
{
    assert(rate > 0);
    uint64_t ceiling = scene_budget ? scene_budget : DEFAULT_CEILING;
    return (Governor){.budget = ceiling, .ceiling = ceiling, .period = 1 / rate};
}

void governor_observe(Governor *governor, double seconds, const carom_step_stats *step)
{
    governor->ticks++;
    governor->seconds += seconds;
    governor->tests += (double)step->volume_tests;
    if (fmax(governor->seconds, governor->ticks * governor->period) < DECISION_PERIOD)
        return;

    double load = governor->seconds / (governor->ticks * governor->period), used = governor->tests / governor->ticks;
    double budget = (double)governor->budget, least = fmax(MIN_BUDGET, MIN_BUDGET_PER_BODY * (double)step->awake);
    if (load > HIGH_LOAD && used > least)
        budget = fmin(budget, used) * fmax(MAX_CUT, TARGET_LOAD / load);
    else if (load < LOW_LOAD)
        budget *= GROWTH;
    budget = fmax(budget, least);
    governor->budget = budget < (double)governor->ceiling ? (uint64_t)budget : governor->ceiling;
    governor->ticks = governor->seconds = governor->tests = 0;
}
