// A set of cubes as one shape, with no seams between them.
#include "geometry/voxel_surface.h"
#include "shapes/building.h"
#include "shapes/mesh_shape.h"

enum { MAX_VOXELS = 4000000 };

static carom_status build_voxels(carom_shape *shape, carom_error *error)
{
    carom_shape_def *def = &shape->def;
    if (!check_size(def->cell, "cell", error) || !check_items(def->filled, def->filled_count, "filled", error))
        return CAROM_ERROR_INVALID;
    if (def->filled_count == 0)
        return error_set(error, CAROM_ERROR_INVALID, "filled", "must hold at least one cell");
    if (def->filled_count > MAX_VOXELS)
        return error_set(error, CAROM_ERROR_LIMIT, "filled", "has %zu cells, over the limit of %d", def->filled_count,
                         MAX_VOXELS);
    double farthest = mind(MAX_VOXEL_INDEX, floor(LARGEST_SIZE / def->cell));
    for (size_t i = 0; i < def->filled_count; i++) {
        if (!check_vector((Dvec3){def->filled[i].i, def->filled[i].j, def->filled[i].k}, farthest, "", error)) {
            error_within(error, "filled[%zu]", i);
            return CAROM_ERROR_INVALID;
        }
    }
    carom_mesh *mesh = voxel_surface(def->filled, def->filled_count, (Dvec3){0}, def->cell);
    if (!mesh)
        return error_set(error, CAROM_ERROR_LIMIT, "filled", "leaves more faces bare than the limit of %d",
                         MAX_VOXEL_FACES);
    shape_adopt_mesh(shape, mesh);
    def->filled = duplicate(carom_cell, def->filled, def->filled_count);
    return CAROM_OK;
}

static void destroy_voxels(carom_shape *shape)
{
    memory_free(shape->def.filled);
}

const ShapeClass voxels_class = {.build = build_voxels, .destroy = destroy_voxels};
