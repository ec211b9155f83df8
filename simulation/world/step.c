// One tick of a simulation: the script, the physics, and what the physics made or removed.
#include <assert.h>
#include <inttypes.h>

#include "simulation/state/capacity.h"
#include "simulation/state/eviction.h"
#include "simulation/state/notices.h"
#include "simulation/state/pieces.h"
#include "simulation/state/removal.h"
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

// Bodies stop shattering when the world is at its limit of bodies, or has no bytes left for pieces.
static carom_status step_within_limits(Simulation *simulation, carom_jobs *jobs)
{
    uint64_t size = resource_usage(simulation, RESOURCE_BYTES), limit = resource_limit(simulation, RESOURCE_BYTES);
    uint64_t bodies = resource_usage(simulation, RESOURCE_BODIES) + (size < limit ? (limit - size) / PIECE_BYTES : 0);
    uint32_t max_bodies = carom_world_definition(simulation->physics).max_bodies;
    if (bodies > 0 && bodies < max_bodies)
        carom_world_set_max_bodies(simulation->physics, (uint32_t)bodies);
    carom_status status = carom_world_step(simulation->physics, jobs);
    carom_world_set_max_bodies(simulation->physics, max_bodies);
    return status;
}

bool simulation_step(Simulation *simulation, carom_jobs *jobs, Outcome *outcome)
{
    script_run(simulation, outcome);
    carom_world_def before = carom_world_definition(simulation->physics);
    carom_world_report_contacts(simulation->physics, simulation->reports_contacts);
    if (step_within_limits(simulation, jobs) != CAROM_OK)
        return false;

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
