// What rays, sweeps and overlaps share. None of them changes the world.
#pragma once

#include "world/world.h"

// `filter` may be NULL.
static inline bool is_seen(const carom_world *world, uint32_t body, const carom_filter *filter)
{
    if (body_has(&world->bodies, body, BODY_SENSOR) ||
        (filter && !(filter->mask & world->bodies.adjacency.items[body].group)))
        return false;
    for (size_t i = 0; filter && filter->ignore && i < filter->ignore_count; i++)
        if (filter->ignore[i] == body_id(&world->bodies, body))
            return false;
    return true;
}

// Ties go to the lower id, as the order of a tree's leaves is no part of the state.
static inline bool comes_first(double measure, carom_id id, double best, carom_id best_id)
{
    return !best_id || measure < best || (measure == best && id < best_id);
}
