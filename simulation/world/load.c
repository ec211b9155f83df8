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
    library_start(&simulation->library, options->mesh_readers);
    return simulation;
}

void simulation_destroy(Simulation *simulation)
{
    if (!simulation)
        return;
    simulation_clear(simulation);
    library_free(&simulation->library);
    scene_free(&simulation->origin);
    array_free(&simulation->data);
    free(simulation);
}

bool simulation_read_origin(Simulation *simulation, Value *root, SceneReading reading, carom_error *error)
{
    reading.library = &simulation->library;
    if (!root || !scene_prepare(&simulation->origin, root, reading, error))
        return false;
    buffer_append(&simulation->data, simulation->origin.item.data.bytes, simulation->origin.item.data.size);
    return true;
}

// Frees the parsed values before it builds the world, so that a large scene is never in memory in both forms.
static Simulation *load_values(Arena *values, Value *root, const SimulationOptions *options, carom_error *error)
{
    Simulation *simulation = simulation_start(options);
    Scene *origin = &simulation->origin;
    bool read = simulation_read_origin(simulation, root,
                                       (SceneReading){.limits = simulation->limits, .folder = options->folder}, error);
    arena_free(values);
    if (!read || !check_counts(simulation, &origin->item.content, false, error) ||
        !simulation_build(simulation, &origin->item, FROM_NEW_SCENE, error) ||
        !check_within_limits(simulation, options->folder != NULL, error)) {
        simulation_destroy(simulation);
        return NULL;
    }
    if (options->single_use && !origin->item.script_count) {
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
    return load_values(&values, value_parse_message(&values, bytes, size, format, error), options, error);
}

Simulation *simulation_load_file(const char *path, const SimulationOptions *options, carom_error *error)
{
    Buffer text = {0};
    Arena values = {0};
    Value *root =
        file_read(path, &text, error) ? value_parse(&values, text.items, text.count, ENCODING_JSON, error) : NULL;
    array_free(&text);
    const char *slash = strrchr(path, '/');
    SimulationOptions file_options = *options;
    file_options.folder = slash ? arena_copy(&values, path, (size_t)(slash - path)) : ".";
    return load_values(&values, root, &file_options, error);
}

bool simulation_same_scene(const Simulation *a, const Simulation *b)
{
    const Buffer *first = &a->origin.source, *second = &b->origin.source;
    return first->count == second->count && memcmp(first->items, second->items, first->count) == 0;
}
