// One tick of a simulation: the script, the physics, and what the physics made or removed.
#include <inttypes.h>

#include "protocol/scene/shape_form.h"
#include "protocol/simulation/script.h"
#include "protocol/simulation/simulation.h"
#include "protocol/state/capacity.h"
#include "protocol/state/notices.h"

// Pieces take after their parent, but for its name.
static void adopt_pieces(simulation *world, label parent, const carom_event *event, id_list *pieces)
{
    parent.name = NULL;
    parent.spawned = true;
    for (size_t i = 0; i < event->id_count; i++) {
        carom_body_def def;
        parent.id = event->ids[i];
        list_push(pieces, parent.id);
        if (carom_body_definition(world->physics, parent.id, &def) == CAROM_OK)
            entities_add(&world->entities, parent, CAROM_KIND_BODY,
                         shape_visit_surfaces(def.shape, NULL, NULL) ? def.shape : NULL);
    }
}

static void report_unstable(const label *tag, uint64_t tick, problem *fault)
{
    if (tag->name)
        refuse(fault, PROBLEM_UNSTABLE, "soft", "at tick %" PRIu64 ", \"%s\" " UNSTABLE_ADVICE, tick, tag->name);
    else
        refuse(fault, PROBLEM_UNSTABLE, "soft", "at tick %" PRIu64 ", id %u " UNSTABLE_ADVICE, tick, tag->id);
}

static void take_event(simulation *world, const carom_event *event, uint64_t tick, outcome *result)
{
    world_event kept = {*event, .tick = tick};
    kept.details.ids = NULL;
    if (event->type == CAROM_EVENT_BREAK || event->type == CAROM_EVENT_UNSTABLE) {
        const entity *subject = entities_find(&world->entities, event->a);
        if (!subject)
            return;
        kept.broken = subject->kind;
        if (event->type == CAROM_EVENT_BREAK)
            adopt_pieces(world, subject->label, event, &kept.pieces);
        else
            report_unstable(&subject->label, tick, &result->fault);
    }
    list_push(&result->events, kept);
}

bool simulation_step(simulation *world, carom_jobs *jobs, outcome *result)
{
    script_run(world, result);
    carom_world_def before = carom_world_definition(world->physics);
    carom_world_report_contacts(world->physics, world->reports_contacts);
    if (carom_world_step(world->physics, jobs) != CAROM_OK)
        return false;

    size_t count = 0;
    bool removed = false;
    const carom_event *events = carom_world_events(world->physics, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].type == CAROM_EVENT_REMOVED)
            removed = true;
        else
            take_event(world, &events[i], before.tick + 1, result);
    }
    if (removed) {
        forget_removed(world, result);
        enforce_cap(world, before.next_id, result);
        notice_added(world, before.next_id, &(mesh_list){0}, result);
    }
    return true;
}
