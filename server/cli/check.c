// `carom check` and `carom schema`: help with writing scenes.
#include <stdio.h>

#include "protocol/form/json_schema.h"
#include "protocol/simulation/scene_form.h"
#include "protocol/simulation/script.h"
#include "protocol/simulation/simulation.h"
#include "server/cli/commands.h"

static const flag no_flags[] = {{0}};

static int check_scene(const char *path)
{
    problem why;
    simulation *world = simulation_load_file(path, &(simulation_options){WIDEST_LIMITS, .single_use = true}, &why);
    if (!world)
        return complain_of_input(path, &why);
    simulation_status status = simulation_get_status(world);
    bool sound = script_rehearse(world, &why);
    simulation_destroy(world);
    if (!sound)
        return complain_of_input(path, &why);
    printf("%s: ok (bodies: %zu, joints: %zu, soft: %zu)\n", path, status.bodies, status.joints, status.soft);
    return STATUS_OK;
}

static int check_scenes(const void *options, word_list paths)
{
    (void)options;
    int status = STATUS_OK;
    for (size_t i = 0; i < paths.count; i++)
        status = check_scene(paths.items[i]) == STATUS_OK ? status : STATUS_BAD_INPUT;
    return status;
}

const command check_command = {
    .name = "check",
    .usage = "SCENE…",
    .summary = "Checks scenes, with their meshes and scripts, without stepping them.",
    .examples = "carom check scene.json\n"
                "carom check levels/*.json\n",
    .flags = no_flags,
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = check_scenes,
};

static int print_schema(const void *options, word_list arguments)
{
    (void)options;
    (void)arguments;
    writer out = {.format = ENCODING_JSON};
    write_json_schema(&out, &scene_form, "Carom scene");
    printf("%.*s\n", (int)out.bytes.count, (const char *)out.bytes.items);
    list_free(&out.bytes);
    return STATUS_OK;
}

const command schema_command = {
    .name = "schema",
    .usage = "",
    .summary = "Prints the JSON Schema of scenes.",
    .details = "An editor completes and checks a scene that names the file in its \"$schema\" key.",
    .examples = "carom schema > scene.schema.json\n",
    .flags = no_flags,
    .run = print_schema,
};
