#include "simulation/world/save.h"

#include <string.h>

#include "simulation/state/describe.h"
#include "simulation/world/scene_schema.h"

static void write_everything(Simulation *simulation, SceneWriting *writing, Writer *out)
{
    mesh_list_include_all(&writing->meshes, &simulation->library.meshes);
    write_contents(simulation, 0, writing, out);
}

// Writes the script, or a part of it, with its meshes in full in place of their digests.
static void write_script(const MeshList *meshes, const Value *part, Writer *out)
{
    if (part->type == VALUE_ARRAY) {
        write_array(out);
        for (uint32_t i = 0; i < part->count; i++)
            write_script(meshes, &part->items[i], out);
        write_end(out);
        return;
    }
    write_map(out);
    for (const Member *next = part->members; next < part->members + part->count; next++) {
        write_key(out, next->key);
        if (strcmp(next->key, "ops") == 0) {
            write_script(meshes, &next->content, out);
        } else if (strcmp(next->key, "meshes") == 0) {
            write_map(out);
            for (uint32_t i = 0; i < next->content.count; i++) {
                const Member *mesh = &next->content.members[i];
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

void simulation_write_scene(Simulation *simulation, Writer *out)
{
    const Scene *origin = &simulation->origin;
    SceneItem settings = {carom_world_definition(simulation->physics), SCENE_VERSION, origin->item.max_spawned,
                          .data = {simulation->data.items, simulation->data.count}};
    settings.def.budget = origin->item.def.budget;
    SceneWriting writing = {.purpose = FOR_SAVING};
    write_map(out);
    schema_write_keys(&(SchemaWriter){out, &writing}, &scene_schema, &settings);
    write_everything(simulation, &writing, out);
    scene_writing_free(&writing);

    Arena arena = {0};
    carom_error error;
    const Value *script = value_parse(&arena, origin->script.items, origin->script.count, ENCODING_MESSAGEPACK, &error);
    if (script)
        write_script(&origin->meshes, script, write_key(out, "script"));
    arena_free(&arena);
    write_end(out);
}

void write_stored_state(Simulation *simulation, MeshList *meshes, Writer *out)
{
    SceneItem settings = {carom_world_definition(simulation->physics), .version = SCENE_VERSION};
    SceneWriting writing = {.purpose = FOR_STORING};
    write_map(out);
    schema_write_keys(&(SchemaWriter){out, &writing}, &scene_schema, &settings);
    write_everything(simulation, &writing, out);
    write_end(out);
    mesh_list_include_all(meshes, &writing.meshes);
    scene_writing_free(&writing);
}

void simulation_write_hello(Simulation *simulation, Writer *out)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    write_integer(write_key(out, "tick"), (int64_t)def.tick);
    write_real(write_key(out, "rate"), def.rate);
    write_boolean(write_key(out, "paused"), simulation->paused);
    write_vector(write_key(out, "gravity"), def.gravity);
    write_vector(write_key(out, "wind"), def.wind);
    if (simulation->data.count)
        write_encoded(write_key(out, "data"), simulation->data.items, simulation->data.count);
    SceneWriting writing = {.purpose = FOR_VIEWERS};
    write_everything(simulation, &writing, out);
    scene_writing_free(&writing);
}
