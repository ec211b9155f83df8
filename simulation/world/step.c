// One tick of a simulation: the script, the players, the physics, and what the physics made or removed.
#include <assert.h>
#include <inttypes.h>

#include "simulation/rules/rounds.h"
#include "simulation/state/capacity.h"
#include "simulation/state/eviction.h"
#include "simulation/state/inputs.h"
#include "simulation/state/notices.h"
#include "simulation/state/past.h"
#include "simulation/state/pieces.h"
#include "simulation/state/removal.h"
#include "simulation/state/roster.h"
#include "simulation/world/script.h"
#include "simulation/world/simulation.h"

// The bytes reserved for a piece before it is made, which is enough for a few hulls. Afterwards its real size counts.
enum { PIECE_BYTES = 64 << 10 };

static void report_unstable(const Label *label, uint64_t tick, carom_error *fault)
{
    if (label->name)
        fail(fault, CAROM_ERROR_UNSTABLE, "soft", "at tick %" PRIu64 ", \"%s\" " UNSTABLE_ADVICE, tick, label->name);
    else
        fail(fault, CAROM_ERROR_UNSTABLE, "soft", "at tick %" PRIu64 ", id %u " UNSTABLE_ADVICE, tick, label->id);
}

static void take_event(Simulation *simulation, const carom_event *event, uint64_t tick, Outcome *outcome)
{
    WorldEvent world_event = {*event, .tick = tick};
    world_event.details.ids = NULL;
    if (event->type == CAROM_EVENT_BREAK || event->type == CAROM_EVENT_UNSTABLE) {
        const Entity *subject = entities_find(&simulation->entities, event->a);
        if (!subject)
            return;
        world_event.broken = subject->kind;
        if (event->type == CAROM_EVENT_UNSTABLE)
            report_unstable(&subject->label, tick, &outcome->fault);
        for (size_t i = 0; i < event->id_count; i++) {
            add_piece(simulation, event->a, event->ids[i]);
            array_push(&world_event.pieces, event->ids[i]);
        }
    }
    array_push(&outcome->events, world_event);
}

// Pieces are never evicted in the step that makes them, so one step may make only as many spawned ones as the cap, or
// as one body can have.
static uint64_t most_pieces(const Simulation *simulation)
{
    uint64_t size = resource_usage(simulation, RESOURCE_BYTES), limit = resource_limit(simulation, RESOURCE_BYTES);
    uint64_t by_size = size < limit ? (limit - size) / PIECE_BYTES : 0;
    uint64_t cap = spawn_cap(simulation);
    uint64_t by_cap = (cap > PIECES_LIMIT ? cap : PIECES_LIMIT) + simulation->entities.tally.own_pieces;
    return cap && by_cap < by_size ? by_cap : by_size;
}

// Bodies stop shattering when the world is at its limit of bodies, or has no room left for pieces.
static carom_status step_within_limits(Simulation *simulation, carom_jobs *jobs)
{
    uint64_t bodies = resource_usage(simulation, RESOURCE_BODIES) + most_pieces(simulation);
    uint32_t max_bodies = carom_world_definition(simulation->physics).max_bodies;
    if (bodies > 0 && bodies < max_bodies)
        carom_world_set_max_bodies(simulation->physics, (uint32_t)bodies);
    carom_status status = carom_world_step(simulation->physics, jobs);
    carom_world_set_max_bodies(simulation->physics, max_bodies);
    return status;
}

void simulation_begin_tick(Simulation *simulation, Outcome *outcome)
{
    if (simulation->tick_begun)
        return;
    script_run(simulation, outcome);
    roster_expire(simulation, outcome);
    inputs_apply(simulation);
    simulation->tick_begun = true;
}

bool simulation_step(Simulation *simulation, carom_jobs *jobs, Outcome *outcome)
{
    simulation_begin_tick(simulation, outcome);
    simulation->tick_begun = false;
    carom_world_def before = carom_world_definition(simulation->physics);
    carom_world_report_contacts(simulation->physics,
                                simulation->reports_contacts || rules_define(simulation, HOOK_EVENT));
    past_follow(simulation);
    if (step_within_limits(simulation, jobs) != CAROM_OK)
        return false;
    past_follow(simulation);

    size_t count = 0;
    IdList removed = {0};
    const carom_event *events = carom_world_events(simulation->physics, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].type == CAROM_EVENT_REMOVED)
            array_push(&removed, events[i].a);
        else
            take_event(simulation, &events[i], before.tick + 1, outcome);
    }
    assert(removed.count || carom_world_definition(simulation->physics).next_id == before.next_id);
    if (removed.count) { // a step makes bodies only as the pieces of one that it removes
        forget_things(simulation, &removed, outcome);
        evict_for_pieces(simulation, before.next_id, outcome);
        notice_added(simulation, before.next_id, &(MeshList){0}, outcome);
        report_size(simulation);
    }
    array_free(&removed);
    return true;
}

bool simulation_step_with_rules(Simulation *simulation, carom_jobs *jobs, Outcome *outcome)
{
    rules_run_queue(simulation, NULL, outcome);
    simulation_begin_tick(simulation, outcome);
    rules_run_tick(simulation, NULL, outcome);
    size_t event_count = outcome->events.count;
    if (!simulation_step(simulation, jobs, outcome))
        return false;
    rules_run_events(simulation, event_count, NULL, outcome);
    return true;
}
