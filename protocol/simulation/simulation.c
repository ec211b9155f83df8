// What a host asks of a simulation between its steps.
#include "protocol/simulation/simulation.h"

#include "protocol/simulation/script.h"
#include "protocol/state/state.h"

bool simulation_leave(simulation *world, uint32_t client, outcome *result)
{
    bool held = release_hold(world, client), removed = false;
    list_each (const entity, thing, &world->entities.all)
        if (thing->label.transient && thing->label.owner == client)
            removed |= carom_world_remove(world->physics, thing->label.id) == CAROM_OK;
    if (removed)
        forget_removed(world, result);
    return held || removed;
}

const carom_world *simulation_physics(const simulation *world)
{
    return world->physics;
}

const buffer *simulation_data(const simulation *world)
{
    return &world->data;
}

const hold *simulation_holds(const simulation *world, size_t *count)
{
    *count = world->holds.count;
    return world->holds.items;
}

const char *simulation_name_of(const simulation *world, carom_id id)
{
    const entity *thing = entities_find(&world->entities, id);
    return thing ? thing->label.name : NULL;
}

void simulation_report_contacts(simulation *world, bool report)
{
    world->reports_contacts = report;
}

simulation_status simulation_get_status(const simulation *world)
{
    carom_world_def def = carom_world_definition(world->physics);
    const size_t *counts = world->entities.counts;
    return (simulation_status){.tick = def.tick,
                               .rate = def.rate,
                               .paused = world->paused,
                               .budget = world->origin.item.def.budget,
                               .bodies = counts[CAROM_KIND_BODY],
                               .joints = counts[CAROM_KIND_JOINT],
                               .soft = counts[CAROM_KIND_SOFT],
                               .next_script_tick = script_next_tick(world)};
}
