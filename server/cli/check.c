// `carom check` and `carom schema`: help with writing scenes.
#include <stdio.h>

#include "protocol/schema/json_schema.h"
#include "server/cli/commands.h"
#include "server/import/mesh_readers.h"
#include "server/scripting/engine.h"
#include "simulation/world/scene_schema.h"
#include "simulation/world/script.h"
#include "simulation/world/simulation.h"

static const Flag no_flags[] = {{0}};

static int check_scene(const char *path)
{
    carom_error error;
    Simulation *simulation =
        simulation_load_file(path,
                             &(SimulationOptions){WIDEST_LIMITS, .single_use = true, .mesh_readers = &mesh_readers,
                                                  .rules_engine = &lua_engine},
                             &error);
    if (!simulation)
        return complain_of_input(path, &error);
    SimulationStatus status = simulation_get_status(simulation);
    bool valid = script_rehearse(simulation, &error);
    simulation_destroy(simulation);
    if (!valid)
        return complain_of_input(path, &error);
    printf("%s: ok (bodies: %zu, joints: %zu, soft: %zu)\n", path, status.bodies, status.joints, status.soft);
    return STATUS_OK;
}

static int check_scenes(const void *options, WordList paths)
{
    (void)options;
    int status = STATUS_OK;
    for (size_t i = 0; i < paths.count; i++)
        status = check_scene(paths.items[i]) == STATUS_OK ? status : STATUS_BAD_INPUT;
    return status;
}

const Command check_command = {
    .name = "check",
    .usage = "SCENE…",
    .summary = "Checks scenes, with their meshes and scripts, without stepping them.",
    .examples = "carom check scene.json\n"
                "carom check levels/*.json\n",
    .flags = no_flags,
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .run = check_scenes,
};

static int print_schema(const void *options, WordList arguments)
{
    (void)options;
    (void)arguments;
    Writer writer = {.format = ENCODING_JSON};
    write_json_schema(&writer, &scene_schema, "Carom scene");
    printf("%.*s\n", (int)writer.bytes.count, (const char *)writer.bytes.items);
    array_free(&writer.bytes);
    return STATUS_OK;
}

const Command schema_command = {
    .name = "schema",
    .usage = "",
    .summary = "Prints the JSON Schema of scenes.",
    .details = "An editor completes and checks a scene that names the file in its \"$schema\" key.",
    .examples = "carom schema > scene.schema.json\n",
    .flags = no_flags,
    .run = print_schema,
};
