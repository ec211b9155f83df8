// The signed distance from a point to any shape.
#include "collision/convex/nearest.h"
#include "collision/dispatch/collide.h"
#include "collision/mesh/concave.h"

typedef struct {
    const carom_shape *shape;
    Dvec3 point;
    SurfaceDistance nearest;
    bool found;
} PartsSearch;

static bool search_part(void *context, uint32_t index)
{
    assert(index < ((PartsSearch *)context)->shape->part_count);
    PartsSearch *search = context;
    const ShapePart *part = &search->shape->parts[index];
    SurfaceDistance near;
    if (shape_nearest(part->shape, pose_unapply(widen_transform(part->place), search->point),
                      maxf(search->nearest.distance, 0), &near) &&
        near.distance <= search->nearest.distance) {
        search->nearest = (SurfaceDistance){near.distance, quat_rotate(part->place.rotation, near.normal)};
        search->found = true;
    }
    return true;
}

bool shape_nearest(const carom_shape *shape, Dvec3 point, float limit, SurfaceDistance *nearest)
{
    Aabb around = aabb_around(narrow(point), vec3_splat(limit));
    if (!aabb_overlaps(shape->bounds, around))
        return false;
    if (shape->category == CATEGORY_COMPOUND) {
        PartsSearch search = {shape, point, {.distance = limit}, false};
        box_tree_visit(&shape->part_tree, around, search_part, &search);
        *nearest = search.nearest;
        return search.found;
    }
    if (shape->category == CATEGORY_CONCAVE)
        return concave_nearest(shape->concave, point, limit, nearest);
    return convex_nearest(&shape->solid, point, limit, nearest);
}
