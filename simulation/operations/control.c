// The operations on a world as a whole: `configure`, `reset`, `step` and `rewind`.
#include "simulation/operations/operation_table.h"
#include "simulation/state/build.h"
#include "simulation/state/notices.h"

static bool apply_configure(const OperationItem *item, Application *application)
{
    carom_world *physics = application->simulation->physics;
    if (item->given & GIVEN_PAUSED)
        application->simulation->paused = item->configure.paused;
    if (item->given & GIVEN_GRAVITY)
        carom_world_set_gravity(physics, item->configure.gravity, NULL);
    if (item->given & GIVEN_WIND)
        carom_world_set_wind(physics, item->configure.wind, NULL);
    if (item->given & (GIVEN_GRAVITY | GIVEN_WIND)) {
        carom_world_def def = carom_world_definition(physics);
        Writer out;
        notice_begin(application->simulation, NOTICE_CONFIGURED, &out);
        write_vector(write_key(&out, "gravity"), def.gravity);
        write_vector(write_key(&out, "wind"), def.wind);
        notice_end(NOTICE_CONFIGURED, &(IdList){0}, &out, application->outcome);
    }
    return true;
}

const OperationType configure_operation = {
    {"configure", "Changes the world's settings.",
     KEYS({"gravity", &real_key, OPERATION_AT(configure.gravity), "In m/s².", VECTOR(ACCELERATION_LIMIT),
           .no_default = true},
          {"wind", &real_key, OPERATION_AT(configure.wind), "The air's velocity, in m/s.", VECTOR(WIND_LIMIT),
           .no_default = true},
          {"paused", &boolean_key, OPERATION_AT(configure.paused), .help = "Stops the clock.", .no_default = true})},
    ROLE_ADMIN,
    .changes_world = true,
    .apply = apply_configure,
};

static bool reset_needs_snapshot(const OperationItem *item, const Application *application)
{
    (void)item;
    (void)application;
    return true;
}

static bool apply_reset(const OperationItem *item, Application *application)
{
    (void)item;
    Simulation *simulation = application->simulation;
    SceneItem start = simulation->origin.item;
    start.def.tick = 0;
    start.def.budget = carom_world_definition(simulation->physics).budget;
    simulation->resets++;
    notice_afresh(application->outcome);
    return simulation_build(simulation, &start, FROM_SCENE, application->error);
}

const OperationType reset_operation = {
    {"reset", "Goes back to the scene as loaded, at tick 0.", NULL},
    ROLE_ADMIN,
    .changes_world = true,
    .apply = apply_reset,
    .needs_snapshot = reset_needs_snapshot,
};

static void start_step(OperationItem *item)
{
    item->clock.ticks = 1;
}

const OperationType step_operation = {
    {"step", "Advances a paused world.",
     KEYS({"ticks", &long_key, OPERATION_AT(clock.ticks), "How many.", RANGE(1, STEP_LIMIT)})},
    ROLE_ADMIN,
    .changes_world = true,
    .start = start_step,
};

const OperationType rewind_operation = {
    {"rewind", "Goes back to a tick.",
     KEYS({"tick", &long_key, OPERATION_AT(clock.ticks), "One of the last minute, at least.", RANGE(0, LATEST_TICK),
           .required = true},
          {"scrub", &boolean_key, OPERATION_AT(clock.scrub),
           .help = "Keeps the later ticks until the world next changes."})},
    ROLE_ADMIN,
    .changes_world = true,
};
