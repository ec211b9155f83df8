// What a host asks of a simulation between its steps.
#include "simulation/world/simulation.h"

#include "simulation/state/capacity.h"
#include "simulation/state/removal.h"
#include "simulation/world/script.h"

bool simulation_leave(Simulation *simulation, uint32_t client, Outcome *outcome)
{
    bool held = release_hold(simulation, client);
    IdList owned = entities_owned_by(&simulation->entities, client), transient = {0};
    array_each (const carom_id, id, &owned) {
        Entity *entity = entities_find(&simulation->entities, *id);
        if (entity->label.transient)
            array_push(&transient, *id);
        else
            entities_orphan(&simulation->entities, entity);
    }
    remove_things(simulation, &transient, outcome);
    report_size(simulation);
    bool changed = held || owned.count > 0;
    array_free(&owned);
    array_free(&transient);
    return changed;
}

IdList simulation_owners(const Simulation *simulation)
{
    KeyArray sorted = {0};
    array_each (Account *, account, &simulation->entities.accounts)
        if ((*account)->owner != POOL)
            array_push(&sorted, (*account)->owner);
    sort_distinct_keys(&sorted);
    IdList owners = {0};
    array_each (const uint64_t, owner, &sorted)
        array_push(&owners, (uint32_t)*owner);
    array_free(&sorted);
    return owners;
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
