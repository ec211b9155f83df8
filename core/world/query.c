// Rays, sweeps and overlaps. They change nothing in the world, so they bring their own scratch.
#include "base/error.h"
#include "world/world.h"

carom_filter carom_filter_defaults(void)
{
    return (carom_filter){.mask = UINT32_MAX};
}

static bool is_seen(const carom_world *world, uint32_t body, const carom_filter *filter)
{
    if (body_has(&world->bodies, body, BODY_SENSOR) ||
        (filter && !(filter->mask & world->bodies.links.items[body].group)))
        return false;
    for (size_t i = 0; filter && filter->ignore && i < filter->ignore_count; i++)
        if (filter->ignore[i] == body_id(world, body))
            return false;
    return true;
}

// Ties go to the lower id, as the order of a tree's leaves is no part of the state.
static bool comes_first(double measure, carom_id id, double best, carom_id best_id)
{
    return !best_id || measure < best || (measure == best && id < best_id);
}

typedef struct {
    const carom_world *world;
    const carom_filter *filter;
    dvec3 origin, direction;
    carom_hit nearest;
} ray_query;

static double cast_at_body(void *context, uint32_t body)
{
    ray_query *ray = context;
    const body_motion *motion = &ray->world->bodies.motions.items[body];
    pose frame = {motion->center, dquat_unit(widen_rotation(motion->rotation))};
    carom_id id = body_id(ray->world, body);
    ray_hit hit;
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
    ray_query ray = {
        world, filter, origin, dvec3_unit_or(direction, (dvec3){0}), {.distance = mind(max_distance, 4 * FARTHEST)}};
    if (!check_vector(origin, FARTHEST, "", NULL) || !(dvec3_length_squared(ray.direction) > 0) || !(max_distance >= 0))
        return false;
    box_tree_cast(&world->broad.moving, origin, ray.direction, ray.nearest.distance, cast_at_body, &ray);
    box_tree_cast(&world->broad.resting, origin, ray.direction, ray.nearest.distance, cast_at_body, &ray);
    if (ray.nearest.body && hit)
        *hit = ray.nearest;
    return ray.nearest.body != 0;
}

// A shape that is still, or moves over a time from 0 to 1.
typedef struct {
    const carom_world *world;
    const carom_filter *filter;
    trajectory path;
    aabb box;
    bool (*visit)(void *context, uint32_t body);
    uint32_t mover; // the body whose shape it is, or NONE
    collide_scratch *scratch;
    key_array ids;
    carom_hit first;
} shape_query;

static trajectory standing(const carom_world *world, uint32_t body)
{
    const body_motion *motion = &world->bodies.motions.items[body];
    return (trajectory){
        .shape = body_shape(&world->bodies, body), .center = motion->center, .rotation = motion->rotation};
}

// Two planes have no contact to find.
static bool may_touch(const shape_query *query, uint32_t body)
{
    const carom_world *world = query->world;
    if (query->mover != NONE && (!bodies_may_meet(&world->bodies, query->mover, body) || body == query->mover ||
                                 joints_keep_apart(&world->joints, &world->bodies, query->mover, body)))
        return false;
    return is_seen(query->world, body, query->filter) &&
           minf(query->path.shape->radius, body_shape(&query->world->bodies, body)->radius) < PLANE_REACH;
}

static bool overlap_body(void *context, uint32_t body)
{
    shape_query *query = context;
    trajectory other = standing(query->world, body);
    bool larger = other.shape->radius >= query->path.shape->radius;
    shape_pair pair = larger ? trajectories_at(&other, &query->path, 0) : trajectories_at(&query->path, &other, 0);
    if (may_touch(query, body) && shape_distance(&pair, pair.b->margin, query->scratch) <= 0)
        array_push(&query->ids, body_id(query->world, body));
    return true;
}

// Of the patches that touch, the one that closes fastest: the shape may be sliding along others.
static const patch *blocking_patch(const shape_query *query, float slop)
{
    vec3 velocity = trajectory_velocity(&query->path, query->first.time);
    const patch *blocking = NULL;
    float fastest = -FLT_MAX, deepest = FLT_MAX;
    array_each (const patch, touch, &query->scratch->patches)
        deepest = minf(deepest, patch_separation(touch));
    array_each (const patch, touch, &query->scratch->patches) {
        vec3 turning = vec3_cross(query->path.angular_velocity, touch->points[0].position);
        float closing = -vec3_dot(vec3_add(velocity, turning), touch->normal);
        if (patch_separation(touch) <= deepest + slop && (!blocking || closing > fastest)) {
            blocking = touch;
            fastest = closing;
        }
    }
    return blocking;
}

static void describe_hit(shape_query *query, const trajectory *other, float slop)
{
    shape_pair pair = trajectories_at(other, &query->path, query->first.time);
    query->scratch->patches.count = 0;
    collide_shapes(&pair, 2 * slop, NULL, query->scratch);
    const patch *blocking = blocking_patch(query, slop);
    vec3 middle = {0};
    for (uint32_t i = 0; blocking && i < blocking->count; i++)
        middle = vec3_add_scaled(middle, blocking->points[i].position, 1 / (float)blocking->count);
    query->first.point = dvec3_add(trajectory_center(&query->path, query->first.time), widen(middle));
    query->first.normal = blocking ? widen(blocking->normal) : dvec3_unit(pair.offset);
}

// A shape that starts just touching a body hits it only if it moves in.
static bool sweep_body(void *context, uint32_t body)
{
    shape_query *query = context;
    if (!may_touch(query, body))
        return true;
    trajectory other = standing(query->world, body);
    float slop = 0.05f * minf(other.shape->margin, query->path.shape->margin);
    shape_pair start = trajectories_at(&other, &query->path, 0);
    query->scratch->patches.count = 0;
    // A body of the world may have sunk a little into what it rests on, and is free to leave.
    bool buried = query->mover == NONE && collide_shapes(&start, 0, NULL, query->scratch) < -slop &&
                  query->scratch->patches.count > 0;
    double time = 0;
    impact_search search = {.to = 1, .slop = slop, .depth = slop, .touching_depth = slop, .rewinds_touching = true};
    impact_result result = buried ? IMPACT_FOUND : IMPACT_UNDECIDED;
    for (int round = 0; result == IMPACT_UNDECIDED && round < 64; round++) {
        result = time_of_impact(&other, &query->path, &search, query->scratch, &time);
        search.from = time;
    }
    if (result != IMPACT_NONE && comes_first(time, body_id(query->world, body), query->first.time, query->first.body)) {
        query->first = (carom_hit){.body = body_id(query->world, body), .time = time};
        describe_hit(query, &other, slop);
    }
    return true;
}

static carom_status visit_bodies(void *context)
{
    shape_query *query = context;
    box_tree_visit(&query->world->broad.moving, query->box, query->visit, query);
    box_tree_visit(&query->world->broad.resting, query->box, query->visit, query);
    return CAROM_OK;
}

static bool is_pose(pose place)
{
    return check_vector(place.position, FARTHEST, "", NULL) && check_rotation(place.rotation, "", NULL);
}

static pose centred(const carom_shape *shape, pose place)
{
    place.rotation = dquat_unit(place.rotation);
    return (pose){pose_apply(place, shape->mass.center), place.rotation};
}

static shape_query sweep_along(const carom_world *world, const carom_shape *shape, const screw *motion,
                               collide_scratch *scratch)
{
    trajectory path = {.shape = shape,
                       .rotation = narrow_rotation(motion->start.rotation),
                       .angular_velocity = narrow(motion->turn),
                       .screw = motion};
    // A curve strays from its chord by at most an eighth of its acceleration.
    float bulge = (float)dvec3_length(dvec3_cross(motion->turn, motion->velocity)) / 8;
    aabb around = dvec3_length_squared(motion->turn) > 0 ? aabb_around((vec3){0}, vec3_splat(shape->radius + bulge))
                                                         : shape_bounds(shape, path.rotation);
    aabb box =
        aabb_union(box_in_world(motion->start.position, around), box_in_world(screw_at(motion, 1).position, around));
    return (shape_query){
        .world = world, .path = path, .box = box, .visit = sweep_body, .mover = NONE, .scratch = scratch};
}

bool carom_world_sweep(const carom_world *world, const carom_shape *shape, carom_pose from, carom_pose to,
                       const carom_filter *filter, carom_hit *hit)
{
    if (!shape || !is_pose(from) || !is_pose(to))
        return false;
    screw motion = screw_between(centred(shape, from), centred(shape, to));
    collide_scratch scratch = {0};
    shape_query query = sweep_along(world, shape, &motion, &scratch);
    query.filter = filter;
    guarded(visit_bodies, &query, NULL);
    collide_scratch_free(&scratch);
    if (query.first.body && hit)
        *hit = query.first;
    return query.first.body != 0;
}

carom_hit sweep_body_from(carom_world *world, uint32_t body, dvec3 center, dvec3 move)
{
    screw motion = {{center, widen_rotation(world->bodies.motions.items[body].rotation)}, .velocity = move};
    shape_query query = sweep_along(world, body_shape(&world->bodies, body), &motion, &world->impacts.collide);
    query.mover = body;
    query.first.time = 1;
    visit_bodies(&query);
    return query.first;
}

size_t carom_world_overlap(const carom_world *world, const carom_shape *shape, carom_pose place,
                           const carom_filter *filter, carom_id *ids, size_t capacity)
{
    if (!shape || !is_pose(place))
        return 0;
    place = centred(shape, place);
    collide_scratch scratch = {0};
    shape_query query = {.world = world, .filter = filter, .visit = overlap_body, .mover = NONE, .scratch = &scratch};
    query.path = (trajectory){.shape = shape, .center = place.position, .rotation = narrow_rotation(place.rotation)};
    query.box = box_in_world(place.position, shape_bounds(shape, query.path.rotation));
    guarded(visit_bodies, &query, NULL);
    sort_keys(query.ids.items, query.ids.count);
    size_t count = query.ids.count;
    for (size_t i = 0; i < count && i < capacity; i++)
        ids[i] = (carom_id)query.ids.items[i];
    collide_scratch_free(&scratch);
    array_free(&query.ids);
    return count;
}

size_t carom_world_contact_points(const carom_world *world, carom_contact_point *points, size_t capacity)
{
    const body_set *bodies = &world->bodies;
    size_t count = 0;
    bitset_each (index, &world->contacts.active) {
        const contact *pair = &world->contacts.pairs.items[index];
        float slop = pair_slop(body_traits_of(bodies, pair->a), body_traits_of(bodies, pair->b));
        manifolds_each (at, &world->contacts, pair) {
            const manifold *touch = &world->contacts.manifolds.items[at];
            for (uint32_t i = 0; i < touch->count; i++)
                if (touch->separations[i] <= slop && count++ < capacity)
                    points[count - 1] = (carom_contact_point){
                        body_id(world, pair->a), body_id(world, pair->b),
                        dvec3_add(bodies->motions.items[pair->b].center, widen(touch->anchors[i].offset)),
                        widen(touch->normal)};
        }
    }
    return count;
}
