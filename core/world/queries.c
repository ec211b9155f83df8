// The API's rays, sweeps, overlaps and closest points. Each checks its arguments, and runs the query of query/query.h
// within the caller's work budget. Each brings its own scratch, so it changes nothing in the world.
#include "base/error.h"
#include "base/work_meter.h"
#include "world/world.h"

// No two points of a world are farther apart, in metres.
#define MAX_QUERY_DISTANCE (4 * MAX_POSITION)

typedef struct {
    QueryScene scene;
    const carom_shape *shape;
    Screw motion;    // all but a sweep use only its start
    Dvec3 direction; // of a ray
    double max_distance;
    CollideScratch scratch;
    carom_hit hit;
    HitList hits;
    KeyArray ids;
    bool only_moving;
    NearbyList nearby;
} QueryCall;

typedef void Query(void *call);

carom_filter carom_filter_defaults(void)
{
    return (carom_filter){.mask = UINT32_MAX};
}

// ---- Arguments. Each returns whether they are valid, and otherwise fills in the error.

static bool aim_at_point(QueryCall *call, Dvec3 point, const char *path, double max_distance, carom_error *error)
{
    call->motion.start.position = point;
    call->max_distance = mind(max_distance, MAX_QUERY_DISTANCE);
    return check_vector(point, MAX_POSITION, path, error) &&
           (max_distance >= 0 || fail(error, CAROM_ERROR_INVALID, "max_distance", "must be at least 0"));
}

static bool aim_ray(QueryCall *call, Dvec3 origin, Dvec3 direction, double max_distance, carom_error *error)
{
    call->direction = dvec3_unit_or(direction, (Dvec3){0});
    return aim_at_point(call, origin, "origin", max_distance, error) &&
           (dvec3_length_squared(call->direction) > 0 ||
            fail(error, CAROM_ERROR_INVALID, "direction", "must be finite, and not zero"));
}

static Pose centred_pose(const carom_shape *shape, Pose pose)
{
    pose.rotation = dquat_unit(pose.rotation);
    return (Pose){pose_apply(pose, shape->mass.center), pose.rotation};
}

static bool place_shape(QueryCall *call, Pose place, carom_error *error)
{
    if (!call->shape)
        return fail(error, CAROM_ERROR_INVALID, "shape", "is missing");
    if (!check_pose(place, MAX_POSITION, error))
        return false;
    call->motion.start = centred_pose(call->shape, place);
    return true;
}

static bool aim_sweep(QueryCall *call, Pose from, Pose to, carom_error *error)
{
    if (!check_pose(from, MAX_POSITION, error))
        return error_within(error, "from");
    if (!check_pose(to, MAX_POSITION, error))
        return error_within(error, "to");
    if (!place_shape(call, from, error))
        return false;
    call->motion = screw_between(call->motion.start, centred_pose(call->shape, to));
    return true;
}

// ---- Results. What an unfinished query had found so far is no answer.

static carom_status run_query(QueryCall *call, Query *query, carom_error *error)
{
    carom_work_budget *budget = call->scene.filter ? call->scene.filter->budget : NULL;
    bool finished = work_run_within(budget, OVERDRAFT_UNWINDS, query, call);
    collide_scratch_free(&call->scratch);
    if (finished)
        return CAROM_OK;
    return budget && budget->spent > budget->allowed
               ? error_set(error, CAROM_ERROR_LIMIT, "budget", "is too small for this query")
               : error_set(error, CAROM_ERROR_MEMORY, "", "out of memory");
}

static bool find_hit(QueryCall *call, Query *query, carom_hit *hit)
{
    bool found = run_query(call, query, NULL) == CAROM_OK && call->hit.body;
    if (found && hit)
        *hit = call->hit;
    return found;
}

static carom_status list_hits(QueryCall *call, Query *query, carom_hit *hits, size_t capacity, size_t *count,
                              carom_error *error)
{
    carom_status status = run_query(call, query, error);
    *count = status == CAROM_OK ? call->hits.hits.count : 0;
    hit_list_sort(&call->hits);
    for (size_t i = 0; i < *count && i < capacity; i++)
        hits[i] = call->hits.hits.items[i];
    hit_list_free(&call->hits);
    return status;
}

static carom_status list_ids(QueryCall *call, Query *query, carom_id *ids, size_t capacity, size_t *count,
                             carom_error *error)
{
    carom_status status = run_query(call, query, error);
    if (status != CAROM_OK)
        call->ids.count = 0;
    sort_distinct_keys(&call->ids);
    *count = call->ids.count;
    for (size_t i = 0; i < *count && i < capacity; i++)
        ids[i] = (carom_id)call->ids.items[i];
    array_free(&call->ids);
    return status;
}

// ---- The calls

static void cast_ray(void *context)
{
    QueryCall *call = context;
    call->hit = query_raycast(&call->scene, call->motion.start.position, call->direction, call->max_distance);
}

bool carom_world_raycast(const carom_world *world, carom_vector origin, carom_vector direction, double max_distance,
                         const carom_filter *filter, carom_hit *hit)
{
    QueryCall call = {.scene = query_scene_of(world, filter)};
    return aim_ray(&call, origin, direction, max_distance, NULL) && find_hit(&call, cast_ray, hit);
}

static void cast_ray_through(void *context)
{
    QueryCall *call = context;
    query_raycast_all(&call->scene, call->motion.start.position, call->direction, call->max_distance, &call->hits);
}

carom_status carom_world_raycast_all(const carom_world *world, carom_vector origin, carom_vector direction,
                                     double max_distance, const carom_filter *filter, carom_hit *hits, size_t capacity,
                                     size_t *count, carom_error *error)
{
    QueryCall call = {.scene = query_scene_of(world, filter)};
    *count = 0;
    return aim_ray(&call, origin, direction, max_distance, error)
               ? list_hits(&call, cast_ray_through, hits, capacity, count, error)
               : CAROM_ERROR_INVALID;
}

static void cast_shape(void *context)
{
    QueryCall *call = context;
    call->hit = query_sweep(&call->scene, call->shape, &call->motion, &call->scratch);
}

bool carom_world_sweep(const carom_world *world, const carom_shape *shape, carom_pose from, carom_pose to,
                       const carom_filter *filter, carom_hit *hit)
{
    QueryCall call = {query_scene_of(world, filter), .shape = shape};
    return aim_sweep(&call, from, to, NULL) && find_hit(&call, cast_shape, hit);
}

static void cast_shape_through(void *context)
{
    QueryCall *call = context;
    query_sweep_all(&call->scene, call->shape, &call->motion, &call->scratch, &call->hits);
}

carom_status carom_world_sweep_all(const carom_world *world, const carom_shape *shape, carom_pose from, carom_pose to,
                                   const carom_filter *filter, carom_hit *hits, size_t capacity, size_t *count,
                                   carom_error *error)
{
    QueryCall call = {query_scene_of(world, filter), .shape = shape};
    *count = 0;
    return aim_sweep(&call, from, to, error) ? list_hits(&call, cast_shape_through, hits, capacity, count, error)
                                             : CAROM_ERROR_INVALID;
}

static void find_closest(void *context)
{
    QueryCall *call = context;
    call->hit = query_closest(&call->scene, call->motion.start.position, call->max_distance);
}

carom_status carom_world_closest(const carom_world *world, carom_vector position, double max_distance,
                                 const carom_filter *filter, carom_hit *hit, carom_error *error)
{
    QueryCall call = {.scene = query_scene_of(world, filter)};
    carom_status status = aim_at_point(&call, position, "position", max_distance, error)
                              ? run_query(&call, find_closest, error)
                              : CAROM_ERROR_INVALID;
    *hit = call.hit;
    return status;
}

static void find_overlaps(void *context)
{
    QueryCall *call = context;
    query_overlap(&call->scene, call->shape, call->motion.start, &call->scratch, &call->ids);
}

size_t carom_world_overlap(const carom_world *world, const carom_shape *shape, carom_pose place,
                           const carom_filter *filter, carom_id *ids, size_t capacity)
{
    QueryCall call = {query_scene_of(world, filter), .shape = shape};
    size_t count = 0;
    if (place_shape(&call, place, NULL))
        list_ids(&call, find_overlaps, ids, capacity, &count, NULL);
    return count;
}

static void find_soft_overlaps(void *context)
{
    QueryCall *call = context;
    query_overlap_soft(&call->scene, call->shape, call->motion.start, &call->ids);
}

carom_status carom_world_overlap_soft(const carom_world *world, const carom_shape *shape, carom_pose place,
                                      const carom_filter *filter, carom_id *ids, size_t capacity, size_t *count,
                                      carom_error *error)
{
    QueryCall call = {query_scene_of(world, filter), .shape = shape};
    *count = 0;
    return place_shape(&call, place, error) ? list_ids(&call, find_soft_overlaps, ids, capacity, count, error)
                                            : CAROM_ERROR_INVALID;
}

double carom_world_distance(const carom_world *world, carom_id id, carom_vector position)
{
    QueryScene scene = query_scene_of(world, NULL);
    uint32_t body = id_map_find(&world->ids, id, CAROM_KIND_BODY);
    if (body != NONE)
        return query_body_distance(&scene, body, position);
    if (carom_world_kind(world, id) != CAROM_KIND_SOFT)
        return INFINITY;
    return query_soft_distance(&scene, soft_find(scene.soft, id), position);
}

double carom_body_radius(const carom_world *world, carom_id id)
{
    uint32_t body = id_map_find(&world->ids, id, CAROM_KIND_BODY);
    return body == NONE ? 0 : body_shape(&world->bodies, body)->radius;
}

static void find_nearby(void *context)
{
    QueryCall *call = context;
    query_nearby(&call->scene, call->motion.start.position, call->max_distance, call->only_moving, &call->nearby);
}

carom_status carom_world_nearby(const carom_world *world, carom_vector position, double radius, bool only_moving,
                                carom_nearby *found, size_t capacity, size_t *count, carom_error *error)
{
    QueryCall call = {.scene = query_scene_of(world, NULL), .only_moving = only_moving};
    carom_status status = aim_at_point(&call, position, "position", radius, error)
                              ? run_query(&call, find_nearby, error)
                              : CAROM_ERROR_INVALID;
    *count = status == CAROM_OK ? call.nearby.count : 0;
    for (size_t i = 0; i < *count && i < capacity; i++)
        found[i] = call.nearby.items[i];
    array_free(&call.nearby);
    return status;
}
