// One tick of a simulation: the script, the physics, and what the physics made or removed.
#include <inttypes.h>

#include "simulation/scene/shape_schema.h"
#include "simulation/state/capacity.h"
#include "simulation/state/notices.h"
#include "simulation/world/script.h"
#include "simulation/world/simulation.h"

// Pieces take after their parent, but for its name.
static void adopt_pieces(Simulation *simulation, Label parent, const carom_event *event, IdList *pieces)
{
    parent.name = NULL;
    parent.spawned = true;
    for (size_t i = 0; i < event->id_count; i++) {
        carom_body_def def;
        parent.id = event->ids[i];
        array_push(pieces, parent.id);
        if (carom_body_definition(simulation->physics, parent.id, &def) == CAROM_OK)
            entities_add(&simulation->entities, parent, CAROM_KIND_BODY,
                         shape_visit_surfaces(def.shape, NULL, NULL) ? def.shape : NULL);
    }
}

static void report_unstable(const Label *label, uint64_t tick, carom_error *fault)
{
    if (label->name)
        fail(fault, CAROM_ERROR_UNSTABLE, "soft", "at tick %" PRIu64 ", \"%s\" " UNSTABLE_ADVICE, tick, label->name);
    else
        fail(fault, CAROM_ERROR_UNSTABLE, "soft", "at tick %" PRIu64 ", id %u " UNSTABLE_ADVICE, tick, label->id);
}

static void take_event(Simulation *simulation, const carom_event *event, uint64_t tick, Outcome *outcome)
{
    WorldEvent kept = {*event, .tick = tick};
    kept.details.ids = NULL;
    if (event->type == CAROM_EVENT_BREAK || event->type == CAROM_EVENT_UNSTABLE) {
        const Entity *subject = entities_find(&simulation->entities, event->a);
        if (!subject)
            return;
        kept.broken = subject->kind;
        if (event->type == CAROM_EVENT_BREAK)
            adopt_pieces(simulation, subject->label, event, &kept.pieces);
        else
            report_unstable(&subject->label, tick, &outcome->fault);
    }
    array_push(&outcome->events, kept);
}

bool simulation_step(Simulation *simulation, carom_jobs *jobs, Outcome *outcome)
{
    script_run(simulation, outcome);
    carom_world_def before = carom_world_definition(simulation->physics);
    carom_world_report_contacts(simulation->physics, simulation->reports_contacts);
    if (carom_world_step(simulation->physics, jobs) != CAROM_OK)
        return false;

    size_t count = 0;
    bool removed = false;
    const carom_event *events = carom_world_events(simulation->physics, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].type == CAROM_EVENT_REMOVED)
            removed = true;
        else
            take_event(simulation, &events[i], before.tick + 1, outcome);
    }
    if (removed) {
        forget_removed(simulation, outcome);
        enforce_cap(simulation, before.next_id, outcome);
        notice_added(simulation, before.next_id, &(MeshList){0}, outcome);
    }
    return true;
}
