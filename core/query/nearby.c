// How near things are to a point, by their bounds.
#include "query/candidates.h"

// A body lies within both its fat box and its bounding sphere, so it is no nearer than either.
double query_body_distance(const QueryScene *scene, uint32_t body, Dvec3 point)
{
    Aabb box = scene->bodies->adjacency.items[body].box;
    Dvec3 nearest = dvec3_max(widen(box.low), dvec3_min(point, widen(box.high)));
    double to_center = dvec3_distance(point, scene->bodies->motions.items[body].center);
    return maxd(dvec3_distance(point, nearest), to_center - body_shape(scene->bodies, body)->radius);
}

double query_soft_distance(const QueryScene *scene, uint32_t index, Dvec3 point)
{
    SoftTarget target = soft_target_at(scene->soft, scene->soft_bounds, index);
    Dvec3 center;
    double radius = soft_target_sphere(&target, &center);
    return maxd(0, dvec3_distance(point, center) - radius);
}

// An entry has the body's index for an id, until it is measured.
static bool note_body(void *found, uint32_t body)
{
    array_push((NearbyList *)found, (carom_nearby){.id = body});
    return true;
}

// In a large world each body is a few cache misses. In a loop of their own, those of several overlap.
static void measure_bodies(const QueryScene *scene, Dvec3 point, double radius, NearbyList *found)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        uint32_t body = found->items[i].id;
        carom_nearby near = {query_body_id(scene, body), query_body_distance(scene, body, point)};
        found->items[kept] = near;
        kept += near.distance <= radius;
    }
    found->count = kept;
}

void query_nearby(const QueryScene *scene, Dvec3 point, double radius, bool only_moving, NearbyList *found)
{
    assert(found->count == 0);
    float half = (float)radius;
    Aabb box = box_in_world(point, aabb_around((Vec3){0}, (Vec3){half, half, half}));
    for (int tree = 0; tree < TREES; tree++)
        if (!only_moving || tree == TREE_AWAKE || tree == TREE_KINEMATIC)
            box_tree_visit(query_tree(scene, tree), box, note_body, found);
    measure_bodies(scene, point, radius, found);
    for (uint32_t i = 0, count = query_soft_count(scene); i < count; i++) {
        double distance = query_soft_distance(scene, i, point);
        if (distance <= radius)
            array_push(found, (carom_nearby){scene->soft->records.items[i].id, distance});
    }
}
