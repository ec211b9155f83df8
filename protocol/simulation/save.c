#include "protocol/simulation/save.h"

#include <string.h>

#include "protocol/simulation/scene_form.h"
#include "protocol/state/describe.h"

static void write_everything(simulation *world, scene_writing *writing, writer *out)
{
    mesh_list_include_all(&writing->meshes, &world->shared.meshes);
    write_contents(world, 0, writing, out);
}

// Writes the script, or a part of it, with its meshes in full in place of their digests.
static void write_script(const mesh_list *meshes, const value *part, writer *out)
{
    if (part->type == VALUE_ARRAY) {
        write_array(out);
        for (uint32_t i = 0; i < part->count; i++)
            write_script(meshes, &part->items[i], out);
        write_end(out);
        return;
    }
    write_map(out);
    for (const member *next = part->members; next < part->members + part->count; next++) {
        write_key(out, next->key);
        if (strcmp(next->key, "ops") == 0) {
            write_script(meshes, &next->content, out);
        } else if (strcmp(next->key, "meshes") == 0) {
            write_map(out);
            for (uint32_t i = 0; i < next->content.count; i++) {
                const member *mesh = &next->content.members[i];
                const char *content = value_text(value_get(&mesh->content, "digest"));
                write_mesh(write_key(out, mesh->key), mesh_list_find(meshes, mesh->key, content), FOR_SAVING);
            }
            write_end(out);
        } else {
            write_value(out, &next->content);
        }
    }
    write_end(out);
}

void simulation_write_scene(simulation *world, writer *out)
{
    const scene *origin = &world->origin;
    scene_item settings = {carom_world_definition(world->physics), SCENE_VERSION, origin->item.max_spawned,
                           .data = {world->data.items, world->data.count}};
    settings.def.budget = origin->item.def.budget;
    scene_writing writing = {.purpose = FOR_SAVING};
    write_map(out);
    form_write_keys(&(form_writer){out, &writing}, &scene_form, &settings);
    write_everything(world, &writing, out);
    scene_writing_free(&writing);

    arena memory = {0};
    problem why;
    const value *script = value_parse(&memory, origin->script.items, origin->script.count, ENCODING_MESSAGEPACK, &why);
    if (script)
        write_script(&origin->meshes, script, write_key(out, "script"));
    arena_free(&memory);
    write_end(out);
}

void write_stored_state(simulation *world, mesh_list *meshes, writer *out)
{
    scene_item settings = {carom_world_definition(world->physics), .version = SCENE_VERSION};
    scene_writing writing = {.purpose = FOR_STORING};
    write_map(out);
    form_write_keys(&(form_writer){out, &writing}, &scene_form, &settings);
    write_everything(world, &writing, out);
    write_end(out);
    mesh_list_include_all(meshes, &writing.meshes);
    scene_writing_free(&writing);
}

void simulation_write_hello(simulation *world, writer *out)
{
    carom_world_def def = carom_world_definition(world->physics);
    write_integer(write_key(out, "tick"), (int64_t)def.tick);
    write_real(write_key(out, "rate"), def.rate);
    write_boolean(write_key(out, "paused"), world->paused);
    write_vector(write_key(out, "gravity"), def.gravity);
    write_vector(write_key(out, "wind"), def.wind);
    if (world->data.count)
        write_encoded(write_key(out, "data"), world->data.items, world->data.count);
    scene_writing writing = {.purpose = FOR_VIEWERS};
    write_everything(world, &writing, out);
    scene_writing_free(&writing);
}
