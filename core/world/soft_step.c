// The two phases of the step that belong to soft bodies.
#include "soft/phases.h"
#include "world/soft.h"

void begin_soft_bodies(carom_world *world, carom_jobs *jobs)
{
    (void)jobs;
    // Each place among the bodies and islands would otherwise keep room for the largest that it ever held.
    if (world->soft.has_spare_scratch)
        soft_free_scratch(&world->soft);
    world->soft.has_spare_scratch = false;
    const WorldSettings *settings = &world->settings;
    double duration = 1 / settings->rate;
    SoftTick tick = {settings->gravity,
                     settings->wind,
                     world_time(world),
                     duration,
                     duration / settings->substeps,
                     soft_kernels_of(world->solver.kernels->lanes)};
    soft_begin_tick(&world->soft, &world->graph, &tick, settings->tick);
}

static bool has_escaped(const SoftRecord *record, const Dvec3 *bounds)
{
    return gap_between_boxes(bounds[0], bounds[1], record->low, record->high) > 0;
}

static void remove_lost(carom_world *world)
{
    SoftSet *set = &world->soft;
    for (uint32_t i = set->state.records.count; i--;) {
        const SoftRecord *record = &set->state.records.items[i];
        carom_id id = record->id;
        if (set->bodies.items[i].unstable)
            add_event(&world->events, (carom_event){.type = CAROM_EVENT_UNSTABLE, .a = id});
        if (set->bodies.items[i].unstable || has_escaped(record, world->settings.bounds))
            remove_soft(world, id, true);
    }
}

void finish_soft_bodies(carom_world *world, carom_jobs *jobs)
{
    (void)jobs;
    if (!world->soft.awake.count)
        return;
    soft_end_tick(&world->soft, &world->graph);
    for (uint32_t i = 0; i < world->soft.awake.count; i++)
        soft_bounds_fit(&world->soft_bounds, &world->soft.state, world->soft.awake.items[i]->index);
    remove_lost(world);
}
