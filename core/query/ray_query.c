// The first body along a ray.
#include "base/error.h"
#include "query/query.h"

carom_filter carom_filter_defaults(void)
{
    return (carom_filter){.mask = UINT32_MAX};
}

typedef struct {
    const carom_world *world;
    const carom_filter *filter;
    Dvec3 origin, direction;
    carom_hit nearest;
} RayQuery;

static double cast_at_body(void *context, uint32_t body)
{
    RayQuery *ray = context;
    const BodyMotion *motion = &ray->world->bodies.motions.items[body];
    Pose frame = {motion->center, dquat_unit(widen_rotation(motion->rotation))};
    carom_id id = body_id(&ray->world->bodies, body);
    RayHit hit;
    if (is_seen(ray->world, body, ray->filter) &&
        shape_raycast(body_shape(&ray->world->bodies, body), pose_unapply(frame, ray->origin),
                      dquat_unrotate(frame.rotation, ray->direction), ray->nearest.distance, &hit) &&
        comes_first(hit.distance, id, ray->nearest.distance, ray->nearest.body))
        ray->nearest = (carom_hit){.body = id,
                                   .point = dvec3_add_scaled(ray->origin, ray->direction, hit.distance),
                                   .normal = dquat_rotate(frame.rotation, widen(hit.normal)),
                                   .distance = hit.distance};
    return ray->nearest.distance;
}

bool carom_world_raycast(const carom_world *world, carom_vector origin, carom_vector direction, double max_distance,
                         const carom_filter *filter, carom_hit *hit)
{
    RayQuery ray = {world,
                    filter,
                    origin,
                    dvec3_unit_or(direction, (Dvec3){0}),
                    {.distance = mind(max_distance, 4 * MAX_POSITION)}};
    if (!check_vector(origin, MAX_POSITION, "", NULL) || !(dvec3_length_squared(ray.direction) > 0) ||
        !(max_distance >= 0))
        return false;
    for (int tree = 0; tree < TREES; tree++)
        box_tree_cast(&world->broad_phase.trees[tree], origin, ray.direction, ray.nearest.distance, cast_at_body, &ray);
    if (ray.nearest.body && hit)
        *hit = ray.nearest;
    return ray.nearest.body != 0;
}
