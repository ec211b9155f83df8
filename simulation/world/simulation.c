// What a host asks of a simulation between its steps.
#include "simulation/world/simulation.h"

#include "simulation/state/state.h"
#include "simulation/world/script.h"

bool simulation_leave(Simulation *simulation, uint32_t client, Outcome *outcome)
{
    bool held = release_hold(simulation, client), removed = false;
    array_each (const Entity, thing, &simulation->entities.all)
        if (thing->label.transient && thing->label.owner == client)
            removed |= carom_world_remove(simulation->physics, thing->label.id) == CAROM_OK;
    if (removed)
        forget_removed(simulation, outcome);
    return held || removed;
}

const carom_world *simulation_physics(const Simulation *simulation)
{
    return simulation->physics;
}

const Buffer *simulation_data(const Simulation *simulation)
{
    return &simulation->data;
}

const Hold *simulation_holds(const Simulation *simulation, size_t *count)
{
    *count = simulation->holds.count;
    return simulation->holds.items;
}

const char *simulation_name_of(const Simulation *simulation, carom_id id)
{
    const Entity *entity = entities_find(&simulation->entities, id);
    return entity ? entity->label.name : NULL;
}

void simulation_report_contacts(Simulation *simulation, bool report)
{
    simulation->reports_contacts = report;
}

SimulationStatus simulation_get_status(const Simulation *simulation)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    const size_t *counts = simulation->entities.counts;
    return (SimulationStatus){.tick = def.tick,
                              .rate = def.rate,
                              .paused = simulation->paused,
                              .budget = simulation->origin.item.def.budget,
                              .bodies = counts[CAROM_KIND_BODY],
                              .joints = counts[CAROM_KIND_JOINT],
                              .soft = counts[CAROM_KIND_SOFT],
                              .next_script_tick = script_next_tick(simulation)};
}
