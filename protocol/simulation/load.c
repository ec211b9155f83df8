// Makes a simulation from a scene, and ends it.
#include "protocol/simulation/load.h"

#include <string.h>

#include "protocol/base/file.h"
#include "protocol/state/build.h"
#include "protocol/state/capacity.h"

simulation *simulation_start(const simulation_options *options)
{
    simulation *world = heap_new(simulation, 1);
    world->limits = world->input_limits = options->limits;
    world->simd = options->simd;
    library_start(&world->shared);
    return world;
}

void simulation_destroy(simulation *world)
{
    if (!world)
        return;
    simulation_clear(world);
    library_free(&world->shared);
    scene_free(&world->origin);
    list_free(&world->data);
    free(world);
}

bool simulation_read_origin(simulation *world, value *root, scene_reading reading, problem *why)
{
    reading.shared = &world->shared;
    if (!root || !scene_prepare(&world->origin, root, reading, why))
        return false;
    buffer_append(&world->data, world->origin.item.data.bytes, world->origin.item.data.size);
    return true;
}

// The text and its values go before the world is built, so that a large scene never holds all three.
static simulation *load_values(arena *values, value *root, const simulation_options *options, problem *why)
{
    simulation *world = simulation_start(options);
    scene *origin = &world->origin;
    bool read =
        simulation_read_origin(world, root, (scene_reading){.limits = world->limits, .folder = options->folder}, why);
    arena_free(values);
    if (!read || !check_room_for(world, &origin->item.content, false, why) ||
        !simulation_build(world, &origin->item, false, why) || !check_within_limits(world, why)) {
        simulation_destroy(world);
        return NULL;
    }
    if (options->single_use && !origin->item.script_count) {
        arena_free(&origin->memory);
        list_free(&origin->source);
        origin->item = (scene_item){origin->item.def, origin->item.version, .max_spawned = origin->item.max_spawned};
    }
    return world;
}

simulation *simulation_load(const void *bytes, size_t size, encoding format, const simulation_options *options,
                            problem *why)
{
    arena values = {0};
    return load_values(&values, value_parse(&values, bytes, size, format, why), options, why);
}

simulation *simulation_load_file(const char *path, const simulation_options *options, problem *why)
{
    buffer text = {0};
    arena values = {0};
    value *root = file_read(path, &text, why) ? value_parse(&values, text.items, text.count, ENCODING_JSON, why) : NULL;
    list_free(&text);
    const char *slash = strrchr(path, '/');
    simulation_options beside = *options;
    beside.folder = slash ? arena_copy(&values, path, (size_t)(slash - path)) : ".";
    return load_values(&values, root, &beside, why);
}

bool simulation_same_scene(const simulation *a, const simulation *b)
{
    const buffer *first = &a->origin.source, *second = &b->origin.source;
    return first->count == second->count && memcmp(first->items, second->items, first->count) == 0;
}
