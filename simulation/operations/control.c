// The operations on a world as a whole: `configure`, `reset`, `step` and `rewind`.
#include "simulation/operations/operation_table.h"
#include "simulation/scene/patch.h"
#include "simulation/scene/settings_schema.h"
#include "simulation/state/build.h"
#include "simulation/state/notices.h"
#include "simulation/state/roster.h"

static bool check_configure(SchemaReader *in, Value *map, OperationItem *item)
{
    return patch_read(in, &settings_schema, map, (const char *const[]){NULL}, &item->configure.patch);
}

static bool change_settings(Simulation *simulation, EncodedValue given, carom_error *error)
{
    Arena memory = {0};
    SceneItem present = settings_as_scene(simulation), changed;
    const Value *patch = patch_open(&memory, given);
    Value *map =
        patch_merge(&memory, &settings_schema, record_as_map(&memory, &settings_schema, &present, &(size_t){0}), patch);
    bool valid = schema_read(&(SchemaReader){&memory, .error = error}, &settings_schema, map, &changed);
    carom_world_def def = changed.def, old = carom_world_definition(simulation->physics);
    def.max_bodies = old.max_bodies;
    def.budget = value_get(patch, "budget") ? def.budget : old.budget;
    valid = valid && carom_world_configure(simulation->physics, &def, error) == CAROM_OK;
    if (valid)
        settings_take(&simulation->settings, &changed);
    arena_free(&memory);
    return valid;
}

static bool apply_configure(const OperationItem *item, Application *application)
{
    Simulation *simulation = application->simulation;
    if (item->configure.patch.size && !change_settings(simulation, item->configure.patch, application->error))
        return false;
    if (item->given & GIVEN_PAUSED)
        simulation->paused = item->configure.paused;
    if (item->given & GIVEN_SPEED)
        simulation->speed = item->configure.speed;
    if (item->configure.patch.size || item->given & GIVEN_SPEED) {
        Writer out;
        notice_begin(simulation, NOTICE_CONFIGURED, &out);
        settings_write_for_viewers(simulation, &out);
        application->outcome->output += out.bytes.count;
        notice_end(NOTICE_CONFIGURED, &(IdList){0}, &out, application->outcome);
    }
    return true;
}

const OperationType configure_operation = {
    {"configure", "Changes the world's settings.",
     KEYS({"paused", &boolean_key, OPERATION_AT(configure.paused), .help = "Stops the clock.", .no_default = true},
          {"speed", &real_key, OPERATION_AT(configure.speed), "Simulated seconds a second. It does not change results.",
           RANGE(SLOWEST_SPEED, FASTEST_SPEED), .no_default = true},
          PATCHES(settings_schema))},
    ROLE_ADMIN,
    .changes_world = true,
    .apply = apply_configure,
    .check = check_configure,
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
    start.def.clock = (carom_clock){.offset = start.def.tick ? 0 : start.def.clock.offset};
    start.def.tick = 0;
    start.rules.source = simulation->rules.source;
    if (start.def.budget == simulation->settings.budget) // then any other that the physics has is the host's
        start.def.budget = carom_world_definition(simulation->physics).budget;
    settings_take(&simulation->settings, &simulation->origin.item);
    simulation->resets++;
    notice_afresh(application->outcome);
    PlayerTable players = players_copy(&simulation->players);
    uint64_t tick = carom_world_definition(simulation->physics).tick;
    bool built = simulation_build(simulation, &start, FROM_SCENE, application->error);
    if (built)
        roster_restart(simulation, &players, tick, application->outcome);
    players_free(&players);
    return built;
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
          {"with_edits", &boolean_key, OPERATION_AT(clock.with_edits), .help = "Keeps the operations of that tick."},
          {"scrub", &boolean_key, OPERATION_AT(clock.scrub),
           .help = "Keeps the later ticks until the world next changes."})},
    ROLE_ADMIN,
    .changes_world = true,
};
