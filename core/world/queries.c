// The API's rays, sweeps and overlaps. Each checks its arguments, and runs the query of query/query.h within the
// caller's work budget. Each brings its own scratch, so it changes nothing in the world.
#include "base/error.h"
#include "base/work_meter.h"
#include "query/query.h"
#include "world/world.h"

typedef struct {
    QueryScene scene;
    const carom_shape *shape;
    Screw motion;    // an overlap and a ray use only its start
    Dvec3 direction; // of a ray
    double max_distance;
    CollideScratch scratch;
    carom_hit hit;
    KeyArray ids;
} QueryCall;

carom_filter carom_filter_defaults(void)
{
    return (carom_filter){.mask = UINT32_MAX};
}

static QueryScene scene_of(const carom_world *world, const carom_filter *filter)
{
    return (QueryScene){&world->bodies, &world->broad_phase, filter};
}

// Returns whether the query ran to its end. What an unfinished one had found so far is no answer.
static bool run_query(QueryCall *call, void (*query)(void *call))
{
    const carom_filter *filter = call->scene.filter;
    bool finished = work_run_within(filter ? filter->budget : NULL, OVERDRAFT_UNWINDS, query, call);
    collide_scratch_free(&call->scratch);
    return finished;
}

static bool find_hit(QueryCall *call, void (*query)(void *call), carom_hit *hit)
{
    bool found = run_query(call, query) && call->hit.body;
    if (found && hit)
        *hit = call->hit;
    return found;
}

static Pose centred_pose(const carom_shape *shape, Pose pose)
{
    pose.rotation = dquat_unit(pose.rotation);
    return (Pose){pose_apply(pose, shape->mass.center), pose.rotation};
}

static void cast_ray(void *context)
{
    QueryCall *call = context;
    call->hit = query_raycast(&call->scene, call->motion.start.position, call->direction, call->max_distance);
}

bool carom_world_raycast(const carom_world *world, carom_vector origin, carom_vector direction, double max_distance,
                         const carom_filter *filter, carom_hit *hit)
{
    QueryCall call = {scene_of(world, filter), .motion.start.position = origin,
                      .direction = dvec3_unit_or(direction, (Dvec3){0}),
                      .max_distance = mind(max_distance, 4 * MAX_POSITION)};
    return check_vector(origin, MAX_POSITION, "", NULL) && dvec3_length_squared(call.direction) > 0 &&
           max_distance >= 0 && find_hit(&call, cast_ray, hit);
}

static void cast_shape(void *context)
{
    QueryCall *call = context;
    call->hit = query_sweep(&call->scene, call->shape, &call->motion, &call->scratch);
}

bool carom_world_sweep(const carom_world *world, const carom_shape *shape, carom_pose from, carom_pose to,
                       const carom_filter *filter, carom_hit *hit)
{
    if (!shape || !check_pose(from, MAX_POSITION, NULL) || !check_pose(to, MAX_POSITION, NULL))
        return false;
    QueryCall call = {scene_of(world, filter), shape,
                      .motion = screw_between(centred_pose(shape, from), centred_pose(shape, to))};
    return find_hit(&call, cast_shape, hit);
}

static void find_overlaps(void *context)
{
    QueryCall *call = context;
    query_overlap(&call->scene, call->shape, call->motion.start, &call->scratch, &call->ids);
}

size_t carom_world_overlap(const carom_world *world, const carom_shape *shape, carom_pose place,
                           const carom_filter *filter, carom_id *ids, size_t capacity)
{
    if (!shape || !check_pose(place, MAX_POSITION, NULL))
        return 0;
    QueryCall call = {scene_of(world, filter), shape, .motion.start = centred_pose(shape, place)};
    size_t count = run_query(&call, find_overlaps) ? call.ids.count : 0;
    sort_keys(call.ids.items, count);
    for (size_t i = 0; i < count && i < capacity; i++)
        ids[i] = (carom_id)call.ids.items[i];
    array_free(&call.ids);
    return count;
}
