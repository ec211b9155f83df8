// The surface of a shape that is nearest to a point.
#include "collide/collide.h"
#include "collide/convex_pair.h"
#include "concave/concave.h"

typedef struct {
    const carom_shape *shape;
    dvec3 point;
    surface_distance nearest;
    bool found;
} parts_search;

static bool search_part(void *context, uint32_t index)
{
    parts_search *search = context;
    const shape_part *part = &search->shape->parts[index];
    surface_distance near;
    if (shape_nearest(part->shape, pose_unapply(widen_transform(part->place), search->point),
                      maxf(search->nearest.distance, 0), &near) &&
        near.distance <= search->nearest.distance) {
        search->nearest = (surface_distance){near.distance, quat_rotate(part->place.rotation, near.normal)};
        search->found = true;
    }
    return true;
}

bool shape_nearest(const carom_shape *shape, dvec3 point, float limit, surface_distance *nearest)
{
    aabb around = aabb_around(narrow(point), vec3_splat(limit));
    if (!aabb_overlaps(shape->bounds, around))
        return false;
    if (shape->form == FORM_PARTS) {
        parts_search search = {shape, point, {.distance = limit}, false};
        box_tree_visit(&shape->part_tree, around, search_part, &search);
        *nearest = search.nearest;
        return search.found;
    }
    if (shape->form == FORM_CONCAVE)
        return concave_nearest(shape->concave, point, limit, nearest);
    // Soft bodies ask this of floors and balls for every point.
    if (shape->solid.kind == CONVEX_HALF_SPACE || shape->solid.kind == CONVEX_POINT) {
        double distance = shape->solid.kind == CONVEX_POINT ? dvec3_length(point) : point.y;
        dvec3 normal =
            shape->solid.kind == CONVEX_POINT && distance > 0 ? dvec3_scale(point, 1 / distance) : dvec3_axis(1);
        *nearest = (surface_distance){(float)distance - shape->solid.radius, narrow(normal)};
        return nearest->distance <= limit;
    }
    convex_pair pair = {&shape->solid, &(convex){.kind = CONVEX_POINT}, narrow(point), mat3_diagonal(vec3_splat(1)),
                        NULL};
    separating_axis axis = convex_axis(&pair, (vec3){0}, limit);
    *nearest = (surface_distance){axis.separation, axis.normal};
    return axis.separation <= limit;
}
