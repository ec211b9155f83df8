// Sweeps and overlaps of a shape. A caller's bring their own scratch, so as to change nothing in the world.
#include "base/error.h"
#include "query/query.h"

// A shape that is still, or moves over a time from 0 to 1.
typedef struct {
    const carom_world *world;
    const carom_filter *filter;
    Trajectory path;
    Aabb box;
    bool (*visit)(void *context, uint32_t body);
    uint32_t swept_body; // the body whose shape it is, or NONE
    CollideScratch *scratch;
    KeyArray ids;
    carom_hit first;
} ShapeQuery;

static Trajectory standing(const carom_world *world, uint32_t body)
{
    const BodyMotion *motion = &world->bodies.motions.items[body];
    return (Trajectory){
        .shape = body_shape(&world->bodies, body), .center = motion->center, .rotation = motion->rotation};
}

// Two planes have no contact to find.
static bool may_touch(const ShapeQuery *query, uint32_t body)
{
    const carom_world *world = query->world;
    if (query->swept_body != NONE &&
        (!bodies_may_meet(&world->bodies, query->swept_body, body) || body == query->swept_body ||
         joints_keep_apart(&world->joints, &world->bodies, query->swept_body, body)))
        return false;
    return is_seen(query->world, body, query->filter) &&
           minf(query->path.shape->radius, body_shape(&query->world->bodies, body)->radius) < PLANE_REACH;
}

static bool overlap_body(void *context, uint32_t body)
{
    ShapeQuery *query = context;
    Trajectory other = standing(query->world, body);
    bool larger = other.shape->radius >= query->path.shape->radius;
    ShapePair pair = larger ? trajectories_at(&other, &query->path, 0) : trajectories_at(&query->path, &other, 0);
    if (may_touch(query, body) && shape_distance(&pair, pair.b->margin, query->scratch) <= 0)
        array_push(&query->ids, body_id(&query->world->bodies, body));
    return true;
}

// Of the patches that touch, the one that closes fastest: the shape may be sliding along others.
static const LocalManifold *blocking_manifold(const ShapeQuery *query, float slop)
{
    Vec3 velocity = trajectory_velocity(&query->path, query->first.time);
    const LocalManifold *blocking = NULL;
    float fastest = -FLT_MAX, deepest = FLT_MAX;
    array_each (const LocalManifold, contact_manifold, &query->scratch->local_manifolds)
        deepest = minf(deepest, local_manifold_separation(contact_manifold));
    array_each (const LocalManifold, contact_manifold, &query->scratch->local_manifolds) {
        Vec3 turning = vec3_cross(query->path.angular_velocity, contact_manifold->points[0].position);
        float closing = -vec3_dot(vec3_add(velocity, turning), contact_manifold->normal);
        if (local_manifold_separation(contact_manifold) <= deepest + slop && (!blocking || closing > fastest)) {
            blocking = contact_manifold;
            fastest = closing;
        }
    }
    return blocking;
}

static void describe_hit(ShapeQuery *query, const Trajectory *other, float slop)
{
    ShapePair pair = trajectories_at(other, &query->path, query->first.time);
    query->scratch->local_manifolds.count = 0;
    collide_shapes(&pair, 2 * slop, NULL, query->scratch);
    const LocalManifold *blocking = blocking_manifold(query, slop);
    Vec3 middle = {0};
    for (uint32_t i = 0; blocking && i < blocking->count; i++)
        middle = vec3_add_scaled(middle, blocking->points[i].position, 1 / (float)blocking->count);
    query->first.point = dvec3_add(trajectory_center(&query->path, query->first.time), widen(middle));
    query->first.normal = blocking ? widen(blocking->normal) : dvec3_unit(pair.offset);
}

// A shape that starts just touching a body hits it only if it moves in.
static bool sweep_body(void *context, uint32_t body)
{
    ShapeQuery *query = context;
    if (!may_touch(query, body))
        return true;
    Trajectory other = standing(query->world, body);
    float slop = 0.05f * minf(other.shape->margin, query->path.shape->margin);
    ShapePair start = trajectories_at(&other, &query->path, 0);
    query->scratch->local_manifolds.count = 0;
    // A body of the world may have sunk a little into what it rests on, and is free to leave.
    bool buried = query->swept_body == NONE && collide_shapes(&start, 0, NULL, query->scratch) < -slop &&
                  query->scratch->local_manifolds.count > 0;
    double time = 0;
    ImpactSearch search = {.to = 1, .slop = slop, .depth = slop, .touching_depth = slop, .rewinds_touching = true};
    ImpactResult result = buried ? IMPACT_FOUND : IMPACT_UNDECIDED;
    for (int round = 0; result == IMPACT_UNDECIDED && round < 64; round++) {
        result = time_of_impact(&other, &query->path, &search, query->scratch, &time);
        search.from = time;
    }
    if (result != IMPACT_NONE &&
        comes_first(time, body_id(&query->world->bodies, body), query->first.time, query->first.body)) {
        query->first = (carom_hit){.body = body_id(&query->world->bodies, body), .time = time};
        describe_hit(query, &other, slop);
    }
    return true;
}

static carom_status visit_bodies(void *context)
{
    ShapeQuery *query = context;
    for (int tree = 0; tree < TREES; tree++)
        box_tree_visit(&query->world->broad_phase.trees[tree], query->box, query->visit, query);
    return CAROM_OK;
}

static Pose centred(const carom_shape *shape, Pose place)
{
    place.rotation = dquat_unit(place.rotation);
    return (Pose){pose_apply(place, shape->mass.center), place.rotation};
}

static ShapeQuery sweep_along(const carom_world *world, const carom_shape *shape, const Screw *motion,
                              CollideScratch *scratch)
{
    Trajectory path = {.shape = shape,
                       .rotation = narrow_rotation(motion->start.rotation),
                       .angular_velocity = narrow(motion->rotation_vector),
                       .screw = motion};
    // A curve strays from its chord by at most an eighth of its acceleration.
    float bulge = (float)dvec3_length(dvec3_cross(motion->rotation_vector, motion->velocity)) / 8;
    Aabb around = dvec3_length_squared(motion->rotation_vector) > 0
                      ? aabb_around((Vec3){0}, vec3_splat(shape->radius + bulge))
                      : shape_bounds(shape, path.rotation);
    Aabb box =
        aabb_union(box_in_world(motion->start.position, around), box_in_world(screw_at(motion, 1).position, around));
    return (ShapeQuery){
        .world = world, .path = path, .box = box, .visit = sweep_body, .swept_body = NONE, .scratch = scratch};
}

bool carom_world_sweep(const carom_world *world, const carom_shape *shape, carom_pose from, carom_pose to,
                       const carom_filter *filter, carom_hit *hit)
{
    if (!shape || !check_pose(from, MAX_POSITION, NULL) || !check_pose(to, MAX_POSITION, NULL))
        return false;
    Screw motion = screw_between(centred(shape, from), centred(shape, to));
    CollideScratch scratch = {0};
    ShapeQuery query = sweep_along(world, shape, &motion, &scratch);
    query.filter = filter;
    guarded(visit_bodies, &query, NULL);
    collide_scratch_free(&scratch);
    if (query.first.body && hit)
        *hit = query.first;
    return query.first.body != 0;
}

carom_hit sweep_body_from(carom_world *world, uint32_t body, Dvec3 center, Dvec3 move)
{
    Screw motion = {{center, widen_rotation(world->bodies.motions.items[body].rotation)}, .velocity = move};
    ShapeQuery query = sweep_along(world, body_shape(&world->bodies, body), &motion, &world->ccd.collide);
    query.swept_body = body;
    query.first.time = 1;
    visit_bodies(&query);
    return query.first;
}

size_t carom_world_overlap(const carom_world *world, const carom_shape *shape, carom_pose place,
                           const carom_filter *filter, carom_id *ids, size_t capacity)
{
    if (!shape || !check_pose(place, MAX_POSITION, NULL))
        return 0;
    place = centred(shape, place);
    CollideScratch scratch = {0};
    ShapeQuery query = {
        .world = world, .filter = filter, .visit = overlap_body, .swept_body = NONE, .scratch = &scratch};
    query.path = (Trajectory){.shape = shape, .center = place.position, .rotation = narrow_rotation(place.rotation)};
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
