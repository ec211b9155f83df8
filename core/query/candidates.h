// Which bodies a query sees.
#pragma once

#include "base/work_meter.h"
#include "query/past.h"
#include "query/query.h"
#include "query/soft_target.h"

enum { SOFT_GROUP = 1 };

static inline const Past *query_past(const QueryScene *scene)
{
    return scene->filter ? scene->filter->past : NULL;
}

// The trees to search, by rising index until NULL. In the past a body may be in two of them.
static inline const BoxTree *query_tree(const QueryScene *scene, int index)
{
    if (index < TREES)
        return &scene->broad_phase->trees[index];
    return index == TREES && query_past(scene) ? &query_past(scene)->tree : NULL;
}

typedef struct {
    Dvec3 center;
    Quat rotation;
} QueryPlace;

// Where a body is at the moment that the query asks about.
static inline QueryPlace query_place_of(const QueryScene *scene, uint32_t body)
{
    const PastPose *then = past_pose_of(query_past(scene), body);
    const BodyMotion *now = &scene->bodies->motions.items[body];
    return then ? (QueryPlace){then->center, then->rotation} : (QueryPlace){now->center, now->rotation};
}

static inline carom_id query_body_id(const QueryScene *scene, uint32_t body)
{
    return body_traits_of(scene->bodies, body)->id;
}

static inline bool filter_ignores(const carom_filter *filter, carom_id id)
{
    size_t ignore_count = filter && filter->ignore ? filter->ignore_count : 0;
    work_charge(ignore_count / (2 * ELEMENTS_PER_WORK));
    for (size_t i = 0; i < ignore_count; i++)
        if (filter->ignore[i] == id)
            return true;
    return filter && filter->sees && !filter->sees(filter->context, id);
}

// Whether the body is no sensor, was there at the time, and passes the filter.
static inline bool query_sees(const QueryScene *scene, uint32_t body)
{
    const carom_filter *filter = scene->filter;
    work_charge(WORK_SHAPE);
    const PastPose *then = past_pose_of(query_past(scene), body);
    return (!then || then->id == query_body_id(scene, body)) && !body_has(scene->bodies, body, BODY_SENSOR) &&
           (!filter || filter->mask & scene->bodies->adjacency.items[body].group) &&
           !filter_ignores(filter, query_body_id(scene, body));
}

// Such a body, as the query sees it.
static inline PlacedShape query_placed(const QueryScene *scene, uint32_t body)
{
    QueryPlace place = query_place_of(scene, body);
    return (PlacedShape){body_shape(scene->bodies, body),
                         {place.center, dquat_unit(widen_rotation(place.rotation))},
                         lineage_of_body(scene->bodies, body)};
}

static inline bool query_sees_material(const QueryScene *scene, Material material)
{
    return !material.sensor && (!scene->filter || scene->filter->mask & material.group);
}

// The shape of a section of such a body, or NULL if the query does not see that one.
static inline const carom_shape *query_section(const QueryScene *scene, uint32_t body, uint32_t index)
{
    BodySection section = body_section(scene->bodies, body, index);
    return query_sees_material(scene, section.material) ? section.shape : NULL;
}

// The same for a query with a shape. Two planes have no contact to find.
static inline bool query_shape_sees(const QueryScene *scene, const carom_shape *shape, uint32_t body)
{
    return query_sees(scene, body) && minf(shape->radius, body_shape(scene->bodies, body)->radius) < PLANE_REACH;
}

// How many soft bodies there are to try: all, or none.
static inline uint32_t query_soft_count(const QueryScene *scene)
{
    const carom_filter *filter = scene->filter;
    bool sees_none = !scene->soft || (filter && (filter->rigid_only || !(filter->mask & SOFT_GROUP)));
    return sees_none ? 0 : scene->soft->records.count;
}

// Returns false if the filter ignores that soft body.
static inline bool query_soft_target(const QueryScene *scene, uint32_t index, SoftTarget *target)
{
    *target = soft_target_at(scene->soft, scene->soft_bounds, index);
    return !filter_ignores(scene->filter, target->view.record->id);
}
