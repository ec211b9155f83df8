#include "protocol/scene/reading.h"

#include <inttypes.h>

bool scene_read(scene_reading *reading, const form *layout, value *root, void *record, problem *why)
{
    bool read = form_read(&(form_reader){reading->memory, why, reading->trusted, reading}, layout, root, record);
    mesh_list_free(&reading->world_meshes);
    arena_free(&reading->shape_keys);
    table_free(&reading->shape_index);
    list_free(&reading->shapes);
    return read;
}

const named_mesh *find_world_mesh(scene_reading *reading, const char *name, const char *content)
{
    if (reading->in_operation && !reading->has_world_meshes)
        library_copy_meshes(reading->shared, &reading->world_meshes);
    reading->has_world_meshes = true;
    return mesh_list_find(&reading->world_meshes, name, content);
}

bool spend_triangles(form_reader *in, size_t count)
{
    scene_reading *reading = in->reading;
    reading->triangles += count;
    return reading->triangles <= reading->limits.triangles ||
           refuse(in->why, PROBLEM_LIMIT, "", "makes %zu triangles, over the limit of %" PRIu64 " a world",
                  reading->triangles, reading->limits.triangles);
}
