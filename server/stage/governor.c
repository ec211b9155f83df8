#include "server/stage/governor.h"

#include <math.h>

// Bounding-volume tests a tick. Below the floor, meshes sink into each other and are left to continuous collision,
// which costs more than the tests that were saved.
enum { DEFAULT_CEILING = 4000000, LEAST_FLOOR = 10000, FLOOR_A_BODY = 50 };

static const double WINDOW = 0.25; // s between decisions

// Shares of a tick's period that steps take.
static const double TOO_BUSY = 0.85, AIM = 0.7, AT_EASE = 0.5;

governor governor_start(uint64_t scene_budget, double rate)
{
    uint64_t ceiling = scene_budget ? scene_budget : DEFAULT_CEILING;
    return (governor){.budget = ceiling, .ceiling = ceiling, .period = 1 / rate};
}

void governor_observe(governor *pace, double seconds, const carom_step_stats *step)
{
    pace->ticks++;
    pace->seconds += seconds;
    pace->tests += (double)step->volume_tests;
    if (fmax(pace->seconds, pace->ticks * pace->period) < WINDOW)
        return;

    double load = pace->seconds / (pace->ticks * pace->period), used = pace->tests / pace->ticks;
    double budget = (double)pace->budget, least = fmax(LEAST_FLOOR, FLOOR_A_BODY * (double)step->awake);
    if (load > TOO_BUSY && used > least)
        budget = fmin(budget, used) * fmax(0.25, AIM / load);
    else if (load < AT_EASE)
        budget *= 1.25;
    budget = fmax(budget, least);
    pace->budget = budget < (double)pace->ceiling ? (uint64_t)budget : pace->ceiling;
    pace->ticks = pace->seconds = pace->tests = 0;
}
