// What an operation costs in units of work, so that a host can charge its sender.
#include <math.h>
#include <string.h>

#include "simulation/operations/request.h"

// How many of each cost about as much as one `set`.
enum {
    VALUES_PER_UNIT = 64,    // values in a message, to parse and check
    TRIANGLES_PER_UNIT = 16, // triangles of a mesh or shape, to prepare
    MODAL_WORK_PER_UNIT = 4,
    SOFT_POINTS_PER_UNIT = 8,
    GEOMETRY_WORK_PER_UNIT = 4000, // as a carom_work_budget counts it
};

// The largest cost reported. A message that is not yet validated can claim any number of copies.
static const double MAX_COST = 1e12;

static size_t count_values(const Value *value)
{
    size_t count = 1;
    for (uint32_t i = 0; value->type == VALUE_MAP && i < value->count; i++)
        count += count_values(&value->members[i].content);
    if (value_is_list(value))
        for (ListCursor cursor = {.list = value}; cursor.index < value->count;)
            count += count_values(list_next(&cursor));
    return count;
}

// 0 for anything but a list.
static uint32_t list_length(const Value *list)
{
    return list && list->type == VALUE_ARRAY ? list->count : 0;
}

static double count_copies(const Value *body)
{
    const Value *counts = value_get(value_get(body, "repeat"), "count");
    double copies = 1;
    for (uint32_t i = 0; i < list_length(counts); i++)
        copies *= value_is_number(&counts->items[i]) ? fmax(value_number(&counts->items[i]), 1) : 1;
    return copies;
}

static double count_parts(const Value *shape)
{
    const Value *parts = value_get(shape, "parts");
    double count = 0;
    for (uint32_t i = 0; i < list_length(parts); i++)
        count += count_parts(value_get(&parts->items[i], "shape"));
    return fmax(count, 1);
}

// The operations, new things and query parts that a message names. It need not be valid.
static double count_items(const Value *message)
{
    const Value *ops = value_get(message, "ops"), *bodies = value_get(message, "bodies");
    const Value *shape = value_get(message, "shape");
    double count = (double)list_length(value_get(message, "joints")) + list_length(value_get(message, "soft")) +
                   (shape ? count_parts(shape) : 0);
    for (uint32_t i = 0; i < list_length(ops); i++)
        count += count_items(&ops->items[i]);
    for (uint32_t i = 0; i < list_length(bodies); i++)
        count += count_copies(&bodies->items[i]);
    return fmax(count, 1);
}

uint64_t cost_of_message(const Value *message)
{
    return (uint64_t)fmin(count_items(message), MAX_COST) + count_values(message) / VALUES_PER_UNIT;
}

uint64_t cost_of_preparing(const SceneReading *reading)
{
    return (reading->triangles + reading->prepared_triangles) / TRIANGLES_PER_UNIT +
           reading->modal_work / MODAL_WORK_PER_UNIT +
           (uint64_t)fmin(reading->soft_points / SOFT_POINTS_PER_UNIT, MAX_COST);
}

uint64_t cost_of_geometry(const carom_work_budget *budget)
{
    return budget->spent / GEOMETRY_WORK_PER_UNIT;
}
