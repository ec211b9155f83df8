// Which bodies a query sees, and which of two hits it prefers.
#pragma once

#include "base/work_meter.h"
#include "query/query.h"

static inline carom_id query_body_id(const QueryScene *scene, uint32_t body)
{
    return body_traits_of(scene->bodies, body)->id;
}

// Whether the body is no sensor, and passes the filter.
static inline bool query_sees(const QueryScene *scene, uint32_t body)
{
    const carom_filter *filter = scene->filter;
    work_charge(WORK_SHAPE);
    if (body_has(scene->bodies, body, BODY_SENSOR) ||
        (filter && !(filter->mask & scene->bodies->adjacency.items[body].group)))
        return false;
    size_t ignore_count = filter && filter->ignore ? filter->ignore_count : 0;
    carom_id id = query_body_id(scene, body);
    work_charge(ignore_count / (2 * ELEMENTS_PER_WORK));
    for (size_t i = 0; i < ignore_count; i++)
        if (filter->ignore[i] == id)
            return false;
    return true;
}

// The same for a query with a shape. Two planes have no contact to find.
static inline bool query_shape_sees(const QueryScene *scene, const carom_shape *shape, uint32_t body)
{
    return query_sees(scene, body) && minf(shape->radius, body_shape(scene->bodies, body)->radius) < PLANE_REACH;
}

// Whether a hit at a distance or time beats the best so far, whose id is 0 if there is none. A tie goes to the lower
// id, because the order of a tree's leaves is not part of the world's state.
static inline bool comes_first(double measure, carom_id id, double best, carom_id best_id)
{
    return !best_id || measure < best || (measure == best && id < best_id);
}
