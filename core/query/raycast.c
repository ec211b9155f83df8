// The first body along a ray.
#include "query/candidates.h"

typedef struct {
    const QueryScene *scene;
    Dvec3 origin, direction;
    carom_hit nearest;
} RayCast;

static double cast_at_body(void *context, uint32_t body)
{
    RayCast *ray = context;
    const BodyMotion *motion = &ray->scene->bodies->motions.items[body];
    Pose frame = {motion->center, dquat_unit(widen_rotation(motion->rotation))};
    carom_id id = query_body_id(ray->scene, body);
    RayHit hit;
    if (query_sees(ray->scene, body) &&
        shape_raycast(body_shape(ray->scene->bodies, body), pose_unapply(frame, ray->origin),
                      dquat_unrotate(frame.rotation, ray->direction), ray->nearest.distance, &hit) &&
        comes_first(hit.distance, id, ray->nearest.distance, ray->nearest.body))
        ray->nearest = (carom_hit){.body = id,
                                   .point = dvec3_add_scaled(ray->origin, ray->direction, hit.distance),
                                   .normal = dquat_rotate(frame.rotation, widen(hit.normal)),
                                   .distance = hit.distance};
    return ray->nearest.distance;
}

carom_hit query_raycast(const QueryScene *scene, Dvec3 origin, Dvec3 direction, double max_distance)
{
    assert(vec3_is_unit(narrow(direction)) && max_distance >= 0);
    RayCast ray = {scene, origin, direction, {.distance = max_distance}};
    for (int tree = 0; tree < TREES; tree++)
        box_tree_cast(&scene->broad_phase->trees[tree], origin, direction, ray.nearest.distance, cast_at_body, &ray);
    return ray.nearest;
}
