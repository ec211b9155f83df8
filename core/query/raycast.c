// The bodies along a ray.
#include "query/candidates.h"

typedef struct {
    const QueryScene *scene;
    Dvec3 origin, direction;
    double max_distance;
    HitList *all;  // NULL if only the first is wanted
    carom_id body; // that is being tested
    carom_hit nearest;
    PlacedShape leaf; // that has it, unless it is on a soft body
} RayCast;

static void cast_at_shape(RayCast *ray, const PlacedShape *placed);

typedef struct {
    RayCast *ray;
    const PlacedShape *compound;
} CompoundCast;

static double cast_at_part(void *context, uint32_t index)
{
    const CompoundCast *within = context;
    PlacedShape part = placed_part(within->compound, index);
    cast_at_shape(within->ray, &part);
    return within->ray->nearest.distance;
}

static void cast_at_shape(RayCast *ray, const PlacedShape *placed)
{
    Dvec3 origin = pose_unapply(placed->frame, ray->origin);
    Dvec3 direction = dquat_unrotate(placed->frame.rotation, ray->direction);
    RayHit hit;
    if (placed->shape->category == CATEGORY_COMPOUND) {
        box_tree_cast(&placed->shape->part_tree, origin, direction, ray->nearest.distance, cast_at_part,
                      &(CompoundCast){ray, placed});
    } else if (query_sees_material(ray->scene, placed->lineage.material) &&
               shape_raycast(placed->shape, origin, direction, ray->nearest.distance, &hit) &&
               comes_first(hit.distance, ray->body, ray->nearest.distance, ray->nearest.body)) {
        ray->nearest = hit_of(ray->body, dvec3_add_scaled(ray->origin, ray->direction, hit.distance),
                              dquat_rotate(placed->frame.rotation, widen(hit.normal)));
        ray->nearest.distance = hit.distance;
        ray->nearest.part = placed->lineage.part;
        ray->nearest.triangle = hit.triangle;
        ray->leaf = *placed;
    }
}

static carom_hit finished_hit(const RayCast *ray)
{
    carom_hit hit = ray->nearest;
    if (hit.body && hit.vertex == NONE)
        hit.triangle = surface_triangle_at(&ray->leaf, hit.point, hit.triangle);
    return hit;
}

// A ray that wants all hits starts afresh after each body.
static void end_body(RayCast *ray)
{
    if (!ray->all || !ray->nearest.body)
        return;
    hit_list_offer(ray->all, finished_hit(ray));
    ray->nearest = (carom_hit){.distance = ray->max_distance};
}

static double cast_at_body(void *context, uint32_t body)
{
    RayCast *ray = context;
    if (query_sees(ray->scene, body)) {
        PlacedShape placed = query_placed(ray->scene, body);
        ray->body = query_body_id(ray->scene, body);
        cast_at_shape(ray, &placed);
        end_body(ray);
    }
    return ray->nearest.distance;
}

static carom_hit run_ray(RayCast *ray)
{
    assert(vec3_is_unit(narrow(ray->direction)) && ray->max_distance >= 0);
    ray->nearest.distance = ray->max_distance;
    for (int tree = 0; query_tree(ray->scene, tree); tree++)
        box_tree_cast(query_tree(ray->scene, tree), ray->origin, ray->direction, ray->nearest.distance, cast_at_body,
                      ray);
    SoftTarget target;
    for (uint32_t i = 0, count = query_soft_count(ray->scene); i < count; i++) {
        if (!query_soft_target(ray->scene, i, &target))
            continue;
        carom_hit hit = soft_raycast(&target, ray->origin, ray->direction, ray->nearest.distance);
        if (hit.body && comes_first(hit.distance, hit.body, ray->nearest.distance, ray->nearest.body))
            ray->nearest = hit;
        end_body(ray);
    }
    return finished_hit(ray);
}

carom_hit query_raycast(const QueryScene *scene, Dvec3 origin, Dvec3 direction, double max_distance)
{
    return run_ray(&(RayCast){scene, origin, direction, max_distance, .all = NULL});
}

void query_raycast_all(const QueryScene *scene, Dvec3 origin, Dvec3 direction, double max_distance, HitList *hits)
{
    run_ray(&(RayCast){scene, origin, direction, max_distance, .all = hits});
}
