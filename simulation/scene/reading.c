#include "simulation/scene/reading.h"

#include <assert.h>
#include <inttypes.h>

bool scene_read(SceneReading *reading, const Schema *schema, Value *root, void *record, carom_error *error)
{
    assert(reading->memory && reading->library && root);
    bool read = schema_read(&(SchemaReader){reading->memory, error, reading->trusted, .reading = reading}, schema, root,
                            record);
    mesh_list_free(&reading->world_meshes);
    arena_free(&reading->shape_keys);
    table_free(&reading->shape_index);
    array_free(&reading->shapes);
    array_free(&reading->stored_shapes);
    array_free(&reading->stored_data);
    return read;
}

const NamedMesh *find_world_mesh(SceneReading *reading, const char *name, const char *content)
{
    if (reading->in_operation && !reading->has_world_meshes)
        library_copy_meshes(reading->library, &reading->world_meshes);
    reading->has_world_meshes = true;
    return mesh_list_find(&reading->world_meshes, name, content);
}

bool spend_triangles(SchemaReader *in, size_t count)
{
    SceneReading *reading = in->reading;
    reading->triangles += count;
    if (reading->shape_budget)
        reading->shape_budget->allowed += (uint64_t)SHAPE_WORK_PER_TRIANGLE * count;
    return reading->triangles <= reading->limits.triangles ||
           fail(in->error, CAROM_ERROR_LIMIT, "", "makes %zu triangles, over the limit of %" PRIu64 " a world",
                reading->triangles, reading->limits.triangles);
}

bool spend_bytes(SchemaReader *in, uint64_t bytes)
{
    SceneReading *reading = in->reading;
    reading->bytes += bytes;
    return reading->trusted || reading->bytes <= byte_limit(&reading->limits, SHARE_WHOLE) ||
           fail(in->error, CAROM_ERROR_LIMIT, "",
                "makes %" PRIu64 " bytes, over the limit of %" PRIu64 " that --max-world-size sets", reading->bytes,
                reading->limits.bytes);
}
