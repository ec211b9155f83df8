// Creates a simulation from a scene, and destroys it.
#include "simulation/world/load.h"

#include <string.h>

#include "protocol/base/file.h"
#include "simulation/state/build.h"
#include "simulation/state/capacity.h"

Simulation *simulation_start(const SimulationOptions *options)
{
    Simulation *simulation = heap_new(Simulation, 1);
    simulation->limits = simulation->input_limits = options->limits;
    simulation->total_size = options->total_size;
    simulation->simd = options->simd;
    simulation->rules_host.engine = options->rules_engine;
    simulation->rules_host.seed = options->rules_seed;
    simulation->speed = 1;
    library_start(&simulation->library, options->mesh_readers);
    return simulation;
}

void simulation_destroy(Simulation *simulation)
{
    if (!simulation)
        return;
    simulation_clear(simulation);
    rules_host_free(simulation);
    library_free(&simulation->library);
    scene_free(&simulation->origin);
    array_free(&simulation->settings.data);
    free(simulation);
}

bool simulation_read_origin(Simulation *simulation, Value *root, SceneReading reading, carom_error *error)
{
    reading.library = &simulation->library;
    if (!root || !scene_prepare(&simulation->origin, root, reading, error))
        return false;
    settings_take(&simulation->settings, &simulation->origin.item);
    return true;
}

Simulation *simulation_load_values(Arena *values, Value *root, MeshList *archive, const SimulationOptions *options,
                                   carom_error *error)
{
    Simulation *simulation = simulation_start(options);
    Scene *origin = &simulation->origin;
    bool read = simulation_read_origin(
        simulation, root, (SceneReading){.limits = simulation->limits, .folder = options->folder, .archive = archive},
        error);
    arena_free(values);
    if (!read || !check_counts(simulation, &origin->item.content, false, error) ||
        !simulation_build(simulation, &origin->item, FROM_NEW_SCENE, error) ||
        !check_within_limits(simulation, options->folder != NULL, error) ||
        !(rules_compile(simulation, simulation->rules.source, error) || error_within(error, "rules"))) {
        simulation_destroy(simulation);
        return NULL;
    }
    if (options->single_use && !origin->item.script_count && !origin->item.players.is_game) {
        simulation->needs_no_past = true;
        arena_free(&origin->memory);
        array_free(&origin->source);
        origin->item = (SceneItem){origin->item.def, origin->item.version, .max_spawned = origin->item.max_spawned};
    }
    return simulation;
}

Simulation *simulation_load(const void *bytes, size_t size, Encoding format, const SimulationOptions *options,
                            carom_error *error)
{
    Arena values = {0};
    return simulation_load_values(&values, value_parse_message(&values, bytes, size, format, error), NULL, options,
                                  error);
}

// A scene that is malformed stays so, for its reader to name the fault.
static void extend_script(Arena *values, Value *scene, const Value *more)
{
    Value *script = scene->type == VALUE_MAP ? value_put(values, scene, "script") : NULL;
    if (!script || (script->type != VALUE_NULL && script->type != VALUE_ARRAY))
        return;
    uint32_t own = script->type == VALUE_ARRAY ? script->count : 0;
    Value *entries = arena_new(values, Value, own + more->count);
    for (uint32_t i = 0; i < own + more->count; i++)
        entries[i] = i < own ? script->items[i] : more->items[i - own];
    *script = (Value){VALUE_ARRAY, own + more->count, .items = entries};
}

Simulation *simulation_load_file(const char *path, const SimulationOptions *options, carom_error *error)
{
    Buffer text = {0};
    Arena values = {0};
    Value *root =
        file_read(path, &text, error) ? value_parse(&values, text.items, text.count, ENCODING_JSON, error) : NULL;
    array_free(&text);
    if (root && options->more_script)
        extend_script(&values, root, options->more_script);
    const char *slash = strrchr(path, '/');
    SimulationOptions file_options = *options;
    file_options.folder = slash ? arena_copy(&values, path, (size_t)(slash - path)) : ".";
    return simulation_load_values(&values, root, NULL, &file_options, error);
}

bool simulation_same_scene(const Simulation *a, const Simulation *b)
{
    const Buffer *first = &a->origin.source, *second = &b->origin.source;
    return first->count == second->count && memcmp(first->items, second->items, first->count) == 0;
}
