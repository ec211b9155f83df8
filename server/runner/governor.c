#include "server/runner/governor.h"

#include <math.h>

// Bounding-volume tests a tick. Below the floor, meshes sink into each other and are left to continuous collision,
// which costs more than the tests that were saved.
enum { DEFAULT_CEILING = 4000000, LEAST_FLOOR = 10000, FLOOR_A_BODY = 50 };

static const double WINDOW = 0.25; // s between decisions

// Shares of a tick's period that steps take.
static const double TOO_BUSY = 0.85, AIM = 0.7, AT_EASE = 0.5;

Governor governor_start(uint64_t scene_budget, double rate)
{
    uint64_t ceiling = scene_budget ? scene_budget : DEFAULT_CEILING;
    return (Governor){.budget = ceiling, .ceiling = ceiling, .period = 1 / rate};
}

void governor_observe(Governor *governor, double seconds, const carom_step_stats *step)
{
    governor->ticks++;
    governor->seconds += seconds;
    governor->tests += (double)step->volume_tests;
    if (fmax(governor->seconds, governor->ticks * governor->period) < WINDOW)
        return;

    double load = governor->seconds / (governor->ticks * governor->period), used = governor->tests / governor->ticks;
    double budget = (double)governor->budget, least = fmax(LEAST_FLOOR, FLOOR_A_BODY * (double)step->awake);
    if (load > TOO_BUSY && used > least)
        budget = fmin(budget, used) * fmax(0.25, AIM / load);
    else if (load < AT_EASE)
        budget *= 1.25;
    budget = fmax(budget, least);
    governor->budget = budget < (double)governor->ceiling ? (uint64_t)budget : governor->ceiling;
    governor->ticks = governor->seconds = governor->tests = 0;
}
