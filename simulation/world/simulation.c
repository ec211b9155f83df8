// What a host asks of a simulation between its steps.
#include "simulation/world/simulation.h"

#include "simulation/rules/rounds.h"
#include "simulation/state/inputs.h"
#include "simulation/state/roster.h"
#include "simulation/state/schedule.h"
#include "simulation/world/script.h"

bool simulation_leave(Simulation *simulation, uint32_t client, Outcome *outcome)
{
    return roster_disconnect(simulation, client, outcome);
}

const PlayerTable *simulation_players(const Simulation *simulation)
{
    return &simulation->players;
}

const PlayerSettings *simulation_player_settings(const Simulation *simulation)
{
    return &simulation->origin.item.players;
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
    return &simulation->settings.data;
}

const Hold *simulation_holds(const Simulation *simulation, size_t *count)
{
    *count = simulation->holds.count;
    return simulation->holds.items;
}

const RulesSource *simulation_rules(const Simulation *simulation)
{
    return simulation->rules.source;
}

void simulation_write_rules_state(const Simulation *simulation, Writer *out)
{
    state_write(out, simulation->rules.state);
}

const char *simulation_name_of(const Simulation *simulation, carom_id id)
{
    const Entity *entity = entities_find(&simulation->entities, id);
    return entity ? entity->label.name : NULL;
}

carom_id simulation_id_of(const Simulation *simulation, const char *name)
{
    return entities_id_of(&simulation->entities, name);
}

void simulation_report_contacts(Simulation *simulation, bool report)
{
    simulation->reports_contacts = report;
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

SimulationStatus simulation_get_status(const Simulation *simulation)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    const size_t *counts = simulation->entities.counts;
    return (SimulationStatus){.tick = def.tick,
                              .time = world_seconds(&def),
                              .rate = def.rate,
                              .speed = simulation->speed,
                              .paused = simulation->paused,
                              .budget = simulation->settings.budget,
                              .bodies = counts[CAROM_KIND_BODY],
                              .joints = counts[CAROM_KIND_JOINT],
                              .soft = counts[CAROM_KIND_SOFT],
                              .players = simulation->players.all.count,
                              .next_script_tick =
                                  earlier(earlier(script_next_tick(simulation), rules_next_tick(simulation)),
                                          earlier(inputs_next_tick(simulation), roster_next_tick(simulation)))};
}
