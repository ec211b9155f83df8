// Terrain. It is a closed solid, with walls down to a base, so that a body that gets under the surface is pushed back
// up.
#include "geometry/noise.h"
#include "shapes/building.h"
#include "shapes/mesh_shape.h"

enum { MAX_RESOLUTION = 1025, MAX_SAMPLES = MAX_RESOLUTION * MAX_RESOLUTION, MAX_SIDE = 16385, MAX_OCTAVES = 16 };

static const double BASE_DEPTH = 0.25; // under the lowest point, as a share of the longer side

typedef struct {
    uint32_t rows, columns;
    ARRAY(Dvec3) vertices;
    ARRAY(carom_triangle) triangles;
} Terrain;

static carom_status check_heights(const carom_shape_def *def, carom_error *error)
{
    if (def->rows < 2 || def->columns < 2)
        return error_set(error, CAROM_ERROR_INVALID, "heights", "must have at least 2 rows of at least 2 values");
    if (def->rows > MAX_SIDE || def->columns > MAX_SIDE || def->rows * def->columns > MAX_SAMPLES)
        return error_set(error, CAROM_ERROR_LIMIT, "heights",
                         "has %zu rows of %zu values, over the limit of %d a side and %d in all", def->rows,
                         def->columns, MAX_SIDE, MAX_SAMPLES);
    for (size_t i = 0; i < def->rows * def->columns; i++) {
        if (!check_range(def->heights[i], -LARGEST_SIZE, LARGEST_SIZE, "", error)) {
            error_within(error, "heights[%zu][%zu]", i / def->columns, i % def->columns);
            return CAROM_ERROR_INVALID;
        }
    }
    return CAROM_OK;
}

static carom_status check_noise(const carom_noise *noise, carom_error *error)
{
    bool valid = check_range(noise->amplitude, 0, LARGEST_SIZE, "noise.amplitude", error) &&
                 check_size(noise->wavelength, "noise.wavelength", error) &&
                 check_range(noise->octaves, 1, MAX_OCTAVES, "noise.octaves", error) &&
                 check_range(noise->resolution, 2, MAX_RESOLUTION, "noise.resolution", error);
    return valid ? CAROM_OK : CAROM_ERROR_INVALID;
}

static void add_top(Terrain *terrain, const carom_shape_def *def)
{
    assert(terrain->rows >= 2 && terrain->columns >= 2);
    for (uint32_t row = 0; row < terrain->rows; row++) {
        for (uint32_t column = 0; column < terrain->columns; column++) {
            uint32_t here = terrain->vertices.count, beyond = here + terrain->columns;
            double x = def->size.x * ((double)column / (terrain->columns - 1) - 0.5);
            double z = def->size.z * ((double)row / (terrain->rows - 1) - 0.5);
            array_push(&terrain->vertices,
                       (Dvec3){x, def->heights ? def->heights[here] : noise_height(&def->noise, x, z), z});
            if (row + 1 < terrain->rows && column + 1 < terrain->columns) {
                array_push(&terrain->triangles, (carom_triangle){{here, beyond, here + 1}});
                array_push(&terrain->triangles, (carom_triangle){{here + 1, beyond, beyond + 1}});
            }
        }
    }
}

// The index of a vertex on the top's border, `step` places around it from the first vertex of the first row.
static uint32_t on_rim(const Terrain *terrain, uint32_t step)
{
    uint32_t across = terrain->columns - 1, along = terrain->rows - 1, half = across + along;
    uint32_t within = step % half, near = within < across ? within : across + (within - across) * terrain->columns;
    return step / half == 1 ? terrain->rows * terrain->columns - 1 - near : near;
}

static void add_walls_and_base(Terrain *terrain, const carom_shape_def *def)
{
    double base = DBL_MAX;
    array_each (Dvec3, vertex, &terrain->vertices)
        base = mind(base, vertex->y - BASE_DEPTH * maxd(def->size.x, def->size.z));
    uint32_t count = 2 * (terrain->rows + terrain->columns - 2), first = terrain->vertices.count,
             middle = first + count;
    for (uint32_t step = 0; step < count; step++) {
        uint32_t top = on_rim(terrain, step), next_top = on_rim(terrain, step + 1), next = first + (step + 1) % count;
        Dvec3 above = terrain->vertices.items[top];
        array_push(&terrain->vertices, (Dvec3){above.x, base, above.z});
        array_push(&terrain->triangles, (carom_triangle){{top, next_top, next}});
        array_push(&terrain->triangles, (carom_triangle){{top, next, first + step}});
        array_push(&terrain->triangles, (carom_triangle){{first + step, next, middle}});
    }
    array_push(&terrain->vertices, (Dvec3){0, base, 0});
}

static carom_status build_heightfield(carom_shape *shape, carom_error *error)
{
    carom_shape_def *def = &shape->def;
    if (!check_size(def->size.x, "size", error) || !check_size(def->size.z, "size", error) ||
        !check_items(def->heights, def->rows, "heights", error))
        return CAROM_ERROR_INVALID;
    carom_status status = def->heights ? check_heights(def, error) : check_noise(&def->noise, error);
    if (status != CAROM_OK)
        return status;
    Terrain terrain = {.rows = def->heights ? (uint32_t)def->rows : def->noise.resolution,
                       .columns = def->heights ? (uint32_t)def->columns : def->noise.resolution};
    add_top(&terrain, def);
    // Only the top is drawn.
    shape->surface = (carom_surface){NULL, terrain.vertices.count, NULL, terrain.triangles.count};
    add_walls_and_base(&terrain, def);
    shape->surface.vertices = terrain.vertices.items;
    shape->surface.triangles = terrain.triangles.items;
    carom_mesh *mesh = mesh_create_as_wound(&(carom_surface){terrain.vertices.items, terrain.vertices.count,
                                                             terrain.triangles.items, terrain.triangles.count});
    shape_set_concave(shape, mesh, 1);
    carom_mesh_release(mesh);
    if (def->heights)
        def->heights = duplicate(double, def->heights, def->rows * def->columns);
    return CAROM_OK;
}

static void destroy_heightfield(carom_shape *shape)
{
    memory_free(shape->def.heights);
    memory_free(shape->surface.vertices);
    memory_free(shape->surface.triangles);
}

const ShapeClass heightfield_class = {.build = build_heightfield, .destroy = destroy_heightfield};
