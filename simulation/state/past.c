#include "simulation/state/past.h"

#include <math.h>

static const double REACH = 1; // seconds

static carom_past *past_of(Simulation *simulation)
{
    if (!simulation->past)
        simulation->past =
            carom_past_create((uint32_t)ceil(REACH * carom_world_definition(simulation->physics).rate), NULL);
    if (!simulation->past)
        heap_exhausted();
    return simulation->past;
}

void past_follow(Simulation *simulation)
{
    if (!simulation->needs_no_past && carom_past_record(past_of(simulation), simulation->physics, NULL) != CAROM_OK)
        heap_exhausted();
}

void past_drop(Simulation *simulation)
{
    carom_past_destroy(simulation->past);
    simulation->past = NULL;
}

uint64_t past_earliest_tick(const Simulation *simulation)
{
    return simulation->past ? carom_past_oldest_tick(simulation->past, simulation->physics)
                            : carom_world_definition(simulation->physics).tick;
}

const carom_past *past_at(Simulation *simulation, double tick, carom_work_budget *budget, carom_error *error)
{
    carom_past *past = past_of(simulation);
    return carom_past_recall(past, simulation->physics, tick, budget, error) == CAROM_OK ? past : NULL;
}
