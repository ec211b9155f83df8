// The operations `raycast`, `sweep` and `overlap`.
#include "carom/query.h"
#include "simulation/operations/operation_table.h"
#include "simulation/scene/shape_schema.h"

#define AT(member) OPERATION_AT(query.member)
#define SHAPE_KEY ROW("shape", &shape_key, AT(shape), "The shape to try.", .required = true)
// clang-format off
#define FILTER_KEYS                                                                                                    \
    {"mask", &whole_key, AT(mask), "The groups that it sees, as bits.", BITS},                                         \
    {"ignore", &list_key, AT(ignore), "Bodies that it does not see.", RANGE(0, 1000),                                  \
     LIST_OF(&reference_key, .required = true), .count_offset = AT(ignore_count)}
// clang-format on

typedef void QueryFunction(const OperationItem *item, const Simulation *simulation, const carom_filter *filter,
                           Writer *reply);

static void start_query(OperationItem *item)
{
    item->query.mask = UINT32_MAX;
    item->query.from = NO_POSE;
    item->query.max_distance = LENGTH_LIMIT;
}

static bool run_query(const OperationItem *item, Application *application, QueryFunction *query)
{
    carom_id *ignored = heap_new(carom_id, item->query.ignore_count);
    bool found = true;
    for (size_t i = 0; found && i < item->query.ignore_count; i++)
        found = resolve(application->simulation, item->query.ignore[i], CAROM_KIND_BODY, "", &ignored[i],
                        application->error) ||
                error_within(application->error, "ignore[%zu]", i);
    carom_filter filter = {item->query.mask, ignored, item->query.ignore_count, application->query_budget};
    if (found)
        query(item, application->simulation, &filter, application->reply);
    free(ignored);
    if (found && filter.budget && filter.budget->exhausted)
        return fail(application->error, CAROM_ERROR_LIMIT, "",
                    "needs more work than the queries of one message may do; use a simpler shape, a shorter path, a "
                    "mask or fewer queries");
    return found;
}

static bool write_hit(Writer *reply, bool found, const carom_hit *hit)
{
    write_boolean(write_key(reply, "hit"), found);
    if (found) {
        write_integer(write_key(reply, "body"), hit->body);
        write_vector(write_key(reply, "point"), hit->point);
        write_vector(write_key(reply, "normal"), hit->normal);
    }
    return found;
}

static void cast_ray(const OperationItem *item, const Simulation *simulation, const carom_filter *filter, Writer *reply)
{
    carom_hit hit;
    if (write_hit(reply,
                  carom_world_raycast(simulation->physics, item->query.from.position, item->query.direction,
                                      item->query.max_distance, filter, &hit),
                  &hit))
        write_real(write_key(reply, "distance"), hit.distance);
}

static bool apply_raycast(const OperationItem *item, Application *application)
{
    return run_query(item, application, cast_ray);
}

const OperationType raycast_operation = {
    {"raycast", "Finds the first body along a ray.",
     KEYS({"origin", &real_key, AT(from.position), "Where the ray starts.", VECTOR(POSITION_LIMIT), .required = true},
          {"direction", &direction_key, AT(direction), "Of any length but zero.", .required = true},
          {"max_distance", &real_key, AT(max_distance), "In metres.", RANGE(0, FORCE_LIMIT)}, FILTER_KEYS)},
    ROLE_VIEW,
    .apply = apply_raycast,
    .start = start_query,
};

static void sweep_shape(const OperationItem *item, const Simulation *simulation, const carom_filter *filter,
                        Writer *reply)
{
    carom_hit hit;
    if (write_hit(
            reply,
            carom_world_sweep(simulation->physics, item->query.shape, item->query.from, item->query.to, filter, &hit),
            &hit))
        write_real(write_key(reply, "time"), hit.time);
}

static bool apply_sweep(const OperationItem *item, Application *application)
{
    return run_query(item, application, sweep_shape);
}

const OperationType sweep_operation = {
    {"sweep", "Moves a shape along the screw between two poses, up to the first body.",
     KEYS(SHAPE_KEY, {"from", &map_key, AT(from), "The pose at the start.", .required = true, .schema = &pose_schema},
          {"to", &map_key, AT(to), "The pose at the end.", .required = true, .schema = &pose_schema}, FILTER_KEYS)},
    ROLE_VIEW,
    .apply = apply_sweep,
    .start = start_query,
};

static void find_overlaps(const OperationItem *item, const Simulation *simulation, const carom_filter *filter,
                          Writer *reply)
{
    IdList ids = {0};
    array_reserve(&ids, simulation->entities.counts[CAROM_KIND_BODY]);
    ids.count =
        carom_world_overlap(simulation->physics, item->query.shape, item->query.from, filter, ids.items, ids.capacity);
    write_ids(write_key(reply, "ids"), ids.items, ids.count);
    array_free(&ids);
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
