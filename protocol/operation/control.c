// The operations on a world as a whole: `configure`, `reset`, `step` and `rewind`.
#include "protocol/operation/operation_form.h"
#include "protocol/state/build.h"
#include "protocol/state/notices.h"

static bool apply_configure(const operation_item *item, application *call)
{
    carom_world *physics = call->world->physics;
    if (item->given & GIVEN_PAUSED)
        call->world->paused = item->configure.paused;
    if (item->given & GIVEN_GRAVITY)
        carom_world_set_gravity(physics, item->configure.gravity, NULL);
    if (item->given & GIVEN_WIND)
        carom_world_set_wind(physics, item->configure.wind, NULL);
    if (item->given & (GIVEN_GRAVITY | GIVEN_WIND)) {
        carom_world_def def = carom_world_definition(physics);
        writer out;
        notice_begin(call->world, NOTICE_CONFIGURED, &out);
        write_vector(write_key(&out, "gravity"), def.gravity);
        write_vector(write_key(&out, "wind"), def.wind);
        notice_end(NOTICE_CONFIGURED, &(id_list){0}, &out, call->result);
    }
    return true;
}

const operation_type configure_operation = {
    {"configure", "Changes the world's settings.",
     KEYS({"gravity", &real_key, OPERATION_AT(configure.gravity), "In m/s².", VECTOR(1e6), .no_default = true},
          {"wind", &real_key, OPERATION_AT(configure.wind), "The air's velocity, in m/s.", VECTOR(1000),
           .no_default = true},
          {"paused", &boolean_key, OPERATION_AT(configure.paused), .help = "Stops the clock.", .no_default = true})},
    ROLE_ADMIN,
    .changes_world = true,
    .apply = apply_configure,
};

static bool reset_needs_guard(const operation_item *item, const application *call)
{
    (void)item;
    (void)call;
    return true;
}

static bool apply_reset(const operation_item *item, application *call)
{
    (void)item;
    simulation *world = call->world;
    scene_item start = world->origin.item;
    start.def.tick = 0;
    start.def.budget = carom_world_definition(world->physics).budget;
    world->resets++;
    notice_afresh(call->result);
    return simulation_build(world, &start, false, call->why);
}

const operation_type reset_operation = {
    {"reset", "Goes back to the scene as loaded, at tick 0.", NULL},
    ROLE_ADMIN,
    .changes_world = true,
    .apply = apply_reset,
    .needs_guard = reset_needs_guard,
};

static void start_step(operation_item *item)
{
    item->clock.ticks = 1;
}

const operation_type step_operation = {
    {"step", "Advances a paused world.",
     KEYS({"ticks", &long_key, OPERATION_AT(clock.ticks), "How many.", RANGE(1, STEP_LIMIT)})},
    ROLE_ADMIN,
    .changes_world = true,
    .start = start_step,
};

const operation_type rewind_operation = {
    {"rewind", "Goes back to a tick.",
     KEYS({"tick", &long_key, OPERATION_AT(clock.ticks), "One of the last minute, at least.", RANGE(0, 1e15),
           .required = true},
          {"scrub", &boolean_key, OPERATION_AT(clock.scrub),
           .help = "Keeps the later ticks until the world next changes."})},
    ROLE_ADMIN,
    .changes_world = true,
};
