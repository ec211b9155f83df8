// The convex hull of some points, as a shape.
#include "base/error.h"
#include "shapes/shape.h"
#include "shapes/tuning.h"

static void measure_hull(carom_shape *shape, const Hull *hull)
{
    shape->bounds = aabb_empty();
    shape->radius = 0;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        shape->bounds = aabb_include(shape->bounds, hull->vertices[i]);
        shape->radius = maxf(shape->radius, vec3_length(hull->vertices[i]));
    }
    shape->inner_radius = FLT_MAX;
    for (uint32_t i = 0; i < hull->face_count; i++)
        shape->inner_radius = minf(shape->inner_radius, hull->faces[i].offset);
}

bool shape_set_hull(carom_shape *shape, const Dvec3 *points, size_t count)
{
    Hull *hull = hull_create(points, count);
    if (!hull)
        return false;
    measure_hull(shape, hull);
    if (!(shape->inner_radius > MIN_HULL_THICKNESS * shape->radius && shape->radius > SMALLEST_SIZE / 4)) {
        hull_destroy(hull);
        return false;
    }
    shape->category = CATEGORY_CONVEX;
    shape->solid =
        (Convex){.kind = CONVEX_HULL, .half = aabb_half(shape->bounds), .size = shape->inner_radius, .hull = hull};
    shape->mass = mass_of_surface(&hull->surface);
    shape->surface = hull->surface;
    return true;
}

static carom_status build_hull(carom_shape *shape, carom_error *error)
{
    carom_shape_def *def = &shape->def;
    if (!check_items(def->points, def->point_count, "points", error))
        return CAROM_ERROR_INVALID;
    for (size_t i = 0; i < def->point_count; i++)
        if (!check_vector(def->points[i], LARGEST_SIZE, "", error)) {
            error_within(error, "points[%zu]", i);
            return CAROM_ERROR_INVALID;
        }
    if (!shape_set_hull(shape, def->points, def->point_count))
        return error_set(error, CAROM_ERROR_INVALID, "points",
                         "span no volume; a hull needs at least 4 points that do not lie in one plane");
    def->points = duplicate(Dvec3, def->points, def->point_count);
    return CAROM_OK;
}

static void destroy_hull(carom_shape *shape)
{
    memory_free(shape->def.points);
}

const ShapeClass hull_class = {.build = build_hull, .destroy = destroy_hull};
