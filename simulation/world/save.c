#include "simulation/world/save.h"

#include <string.h>

#include "simulation/state/describe.h"
#include "simulation/state/roster.h"
#include "simulation/state/sight.h"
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

// A script tells of the future of the whole world, so it is for those who may see all of that.
static bool may_read_script(const Sight *sight, const Value *part)
{
    bool allowed = sight->is_full && !value_get(part, "visible_to") && !value_get(part, "private_data");
    for (uint32_t i = 0; allowed && part->type >= VALUE_ARRAY && i < part->count; i++)
        allowed = may_read_script(sight, part->type == VALUE_MAP ? &part->members[i].content : &part->items[i]);
    return allowed;
}

void simulation_write_scene_for(Simulation *simulation, Actor reader, Writer *out)
{
    const Scene *origin = &simulation->origin;
    Sight sight = sight_of(simulation, reader);
    SceneItem settings = settings_as_scene(simulation);
    settings.version = SCENE_VERSION;
    settings.players = origin->item.players;
    settings.rules = reader.role == ROLE_ADMIN ? simulation->rules : (Rules){0};
    SceneWriting writing = {.purpose = FOR_SAVING, .sight = &sight};
    write_map(out);
    schema_write_keys(&(SchemaWriter){out, .writing = &writing}, &scene_schema, &settings);
    if (sight.is_full) {
        write_everything(simulation, &writing, out);
    } else {
        IdList seen = sight_list(&sight);
        write_selection(simulation, &seen, &writing, out);
        write_meshes(&writing, out);
        array_free(&seen);
    }
    scene_writing_free(&writing);

    Arena arena = {0};
    carom_error error;
    const Value *script = value_parse(&arena, origin->script.items, origin->script.count, ENCODING_MESSAGEPACK, &error);
    if (script && (reader.role == ROLE_ADMIN || may_read_script(&sight, script)))
        write_script(&origin->meshes, script, write_key(out, "script"));
    arena_free(&arena);
    write_end(out);
}

void simulation_write_scene(Simulation *simulation, Writer *out)
{
    simulation_write_scene_for(simulation, SCRIPT_ACTOR, out);
}

void write_stored_state(Simulation *simulation, MeshList *meshes, Writer *out)
{
    SceneItem settings = {carom_world_definition(simulation->physics), .version = SCENE_VERSION};
    settings.rules = simulation->rules;
    SceneWriting writing = {.purpose = FOR_STORING};
    write_map(out);
    schema_write_keys(&(SchemaWriter){out, .writing = &writing}, &scene_schema, &settings);
    write_everything(simulation, &writing, out);
    write_end(out);
    mesh_list_include_all(meshes, &writing.meshes);
    scene_writing_free(&writing);
}

void simulation_write_hello_start(const Simulation *simulation, Writer *out)
{
    carom_world_def def = carom_world_definition(simulation->physics);
    write_integer(write_key(out, "tick"), (int64_t)def.tick);
    write_boolean(write_key(out, "paused"), simulation->paused);
    settings_write_for_viewers(simulation, out);
    roster_write(simulation, write_key(out, "players"));
}

void simulation_write_hello(Simulation *simulation, Writer *out)
{
    simulation_write_hello_start(simulation, out);
    SceneWriting writing = {.purpose = FOR_VIEWERS};
    write_everything(simulation, &writing, out);
    scene_writing_free(&writing);
}
