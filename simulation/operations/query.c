// The operations `raycast`, `sweep`, `overlap` and `closest`.
#include "carom/query.h"
#include "simulation/operations/operation_table.h"
#include "simulation/scene/shape_schema.h"
#include "simulation/state/past.h"

#define AT(member) OPERATION_AT(query.member)
#define SHAPE_KEY ROW("shape", &shape_key, AT(shape), "The shape to try.", .required = true)
#define ALL_KEY ROW("all", &boolean_key, AT(all), .help = "Also lists every body on the way, as `hits`.")
#define DISTANCE_KEY ROW("max_distance", &real_key, AT(max_distance), "In metres.", RANGE(0, FORCE_LIMIT))
// clang-format off
#define FILTER_KEYS                                                                                                    \
    {"mask", &whole_key, AT(mask), "The groups that it sees, as bits.", BITS},                                         \
    {"tick", &real_key, AT(tick), "As the world stood then, up to a second back.", RANGE(0, LATEST_TICK)},             \
    {"ignore", &list_key, AT(ignore), "Bodies and soft bodies that it does not see.", RANGE(0, 1000),                                  \
     LIST_OF(&reference_key, .required = true), .count_offset = AT(ignore_count)}, \
    {"rigid_only", &boolean_key, AT(rigid_only), .help = "It sees no soft bodies."}
// clang-format on

typedef carom_status QueryFunction(const OperationItem *item, const Simulation *simulation, const carom_filter *filter,
                                   Writer *reply);

typedef ARRAY(carom_hit) HitArray;

static void start_query(OperationItem *item)
{
    item->query.mask = UINT32_MAX;
    item->query.tick = -1;
    item->query.from = NO_POSE;
    item->query.max_distance = LENGTH_LIMIT;
}

static bool resolve_ignored(const Sight *sight, Reference reference, carom_id *id, carom_error *error)
{
    const Simulation *simulation = sight->simulation;
    *id = reference.name ? entities_id_of(&simulation->entities, reference.name) : (carom_id)reference.id;
    return (carom_world_kind(simulation->physics, *id) == CAROM_KIND_SOFT && sight_sees(sight, *id)) ||
           resolve(sight, reference, CAROM_KIND_BODY, "", id, error);
}

static bool is_in_sight(void *sight, carom_id id)
{
    return sight_sees(sight, id);
}

static bool run_query(const OperationItem *item, Application *application, QueryFunction *query)
{
    Sight sight = sight_of(application->simulation, rights_of(application));
    carom_id *ignored = heap_new(carom_id, item->query.ignore_count);
    bool found = true;
    for (size_t i = 0; found && i < item->query.ignore_count; i++)
        found = resolve_ignored(&sight, item->query.ignore[i], &ignored[i], application->error) ||
                error_within(application->error, "ignore[%zu]", i);
    carom_filter filter = {item->query.mask,
                           ignored,
                           item->query.ignore_count,
                           application->query_budget,
                           .rigid_only = item->query.rigid_only,
                           .sees = sight.is_full ? NULL : is_in_sight,
                           .context = &sight};
    if (found && item->query.tick >= 0) {
        filter.past = past_at(application->simulation, item->query.tick, filter.budget, application->error);
        found = filter.past;
    }
    carom_status status = found ? query(item, application->simulation, &filter, application->reply) : CAROM_OK;
    free(ignored);
    if (found && filter.budget && filter.budget->exhausted)
        return fail(application->error, CAROM_ERROR_LIMIT, "",
                    "needs more work than the queries of one message may do; use a simpler shape, a shorter path, a "
                    "mask or fewer queries");
    assert(status != CAROM_ERROR_INVALID); // the keys' ranges are within the core's
    if (status != CAROM_OK)
        heap_exhausted();
    return found;
}

static void write_index(Writer *reply, const char *key, uint32_t index)
{
    if (index != CAROM_NO_INDEX)
        write_integer(write_key(reply, key), index);
}

static void write_hit_keys(Writer *reply, const carom_hit *hit, bool is_swept)
{
    write_integer(write_key(reply, "body"), hit->body);
    write_vector(write_key(reply, "point"), hit->point);
    write_vector(write_key(reply, "normal"), hit->normal);
    write_real(write_key(reply, is_swept ? "time" : "distance"), is_swept ? hit->time : hit->distance);
    write_index(reply, "part", hit->part);
    write_index(reply, "triangle", hit->triangle);
    write_index(reply, "vertex", hit->vertex);
    if (hit->vertex != CAROM_NO_INDEX)
        write_boolean(write_key(reply, "soft"), true);
}

static void write_first_hit(Writer *reply, const carom_hit *hit, bool is_swept)
{
    write_boolean(write_key(reply, "hit"), hit->body != 0);
    if (hit->body)
        write_hit_keys(reply, hit, is_swept);
}

// Each thing is hit at most once. Memory that no hit is written to is never touched.
static HitArray reserve_hits(const Simulation *simulation)
{
    HitArray hits = {0};
    array_reserve(&hits,
                  1 + simulation->entities.counts[CAROM_KIND_BODY] + simulation->entities.counts[CAROM_KIND_SOFT]);
    return hits;
}

static void write_all_hits(Writer *reply, const carom_hit *hits, size_t count, bool is_swept)
{
    write_first_hit(reply, count ? hits : &(carom_hit){0}, is_swept);
    write_array(write_key(reply, "hits"));
    for (size_t i = 0; i < count; i++) {
        write_map(reply);
        write_hit_keys(reply, &hits[i], is_swept);
        write_end(reply);
    }
    write_end(reply);
}

static carom_status cast_ray(const OperationItem *item, const Simulation *simulation, const carom_filter *filter,
                             Writer *reply)
{
    carom_vector origin = item->query.from.position, direction = item->query.direction;
    if (!item->query.all) {
        carom_hit hit = {0};
        carom_world_raycast(simulation->physics, origin, direction, item->query.max_distance, filter, &hit);
        write_first_hit(reply, &hit, false);
        return CAROM_OK;
    }
    HitArray hits = reserve_hits(simulation);
    size_t count;
    carom_status status = carom_world_raycast_all(simulation->physics, origin, direction, item->query.max_distance,
                                                  filter, hits.items, hits.capacity, &count, NULL);
    write_all_hits(reply, hits.items, count, false);
    array_free(&hits);
    return status;
}

static bool apply_raycast(const OperationItem *item, Application *application)
{
    return run_query(item, application, cast_ray);
}

const OperationType raycast_operation = {
    {"raycast", "Finds the first body along a ray, or all of them.",
     KEYS({"origin", &real_key, AT(from.position), "Where the ray starts.", VECTOR(POSITION_LIMIT), .required = true},
          {"direction", &direction_key, AT(direction), "Of any length but zero.", .required = true}, DISTANCE_KEY,
          ALL_KEY, FILTER_KEYS)},
    ROLE_VIEW,
    .apply = apply_raycast,
    .start = start_query,
};

static carom_status sweep_shape(const OperationItem *item, const Simulation *simulation, const carom_filter *filter,
                                Writer *reply)
{
    carom_pose from = item->query.from, to = item->query.to;
    if (!item->query.all) {
        carom_hit hit = {0};
        carom_world_sweep(simulation->physics, item->query.shape, from, to, filter, &hit);
        write_first_hit(reply, &hit, true);
        return CAROM_OK;
    }
    HitArray hits = reserve_hits(simulation);
    size_t count;
    carom_status status = carom_world_sweep_all(simulation->physics, item->query.shape, from, to, filter, hits.items,
                                                hits.capacity, &count, NULL);
    write_all_hits(reply, hits.items, count, true);
    array_free(&hits);
    return status;
}

static bool apply_sweep(const OperationItem *item, Application *application)
{
    return run_query(item, application, sweep_shape);
}

const OperationType sweep_operation = {
    {"sweep", "Moves a shape along the screw between two poses, up to the first body or through all.",
     KEYS(SHAPE_KEY, {"from", &map_key, AT(from), "The pose at the start.", .required = true, .schema = &pose_schema},
          {"to", &map_key, AT(to), "The pose at the end.", .required = true, .schema = &pose_schema}, ALL_KEY,
          FILTER_KEYS)},
    ROLE_VIEW,
    .apply = apply_sweep,
    .start = start_query,
};

static carom_status find_overlaps(const OperationItem *item, const Simulation *simulation, const carom_filter *filter,
                                  Writer *reply)
{
    const size_t *counts = simulation->entities.counts;
    IdList ids = {0};
    array_reserve(&ids, counts[CAROM_KIND_BODY] + counts[CAROM_KIND_SOFT]);
    size_t count =
        carom_world_overlap(simulation->physics, item->query.shape, item->query.from, filter, ids.items, ids.capacity);
    write_ids(write_key(reply, "ids"), ids.items, count);
    carom_status status = carom_world_overlap_soft(simulation->physics, item->query.shape, item->query.from, filter,
                                                   ids.items, ids.capacity, &count, NULL);
    if (count)
        write_ids(write_key(reply, "soft"), ids.items, count);
    array_free(&ids);
    return status;
}

static bool apply_overlap(const OperationItem *item, Application *application)
{
    return run_query(item, application, find_overlaps);
}

const OperationType overlap_operation = {
    {"overlap", "Lists the bodies that a shape overlaps.",
     KEYS(SHAPE_KEY, POSE_KEYS(AT(from), .always = false), FILTER_KEYS)},
    ROLE_VIEW,
    .apply = apply_overlap,
    .start = start_query,
};

static carom_status find_closest(const OperationItem *item, const Simulation *simulation, const carom_filter *filter,
                                 Writer *reply)
{
    carom_hit hit;
    carom_status status = carom_world_closest(simulation->physics, item->query.from.position, item->query.max_distance,
                                              filter, &hit, NULL);
    write_first_hit(reply, &hit, false);
    return status;
}

static bool apply_closest(const OperationItem *item, Application *application)
{
    return run_query(item, application, find_closest);
}

const OperationType closest_operation = {
    {"closest", "Finds the point of any body that is closest to a position.",
     KEYS({"position", &real_key, AT(from.position), "Where to search from.", VECTOR(POSITION_LIMIT), .required = true},
          DISTANCE_KEY, FILTER_KEYS)},
    ROLE_VIEW,
    .apply = apply_closest,
    .start = start_query,
};
