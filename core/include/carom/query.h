// Questions about a world as it stands. Sensors are never hit. A bad number, or a NULL shape, finds nothing.
#ifndef CAROM_QUERY_H
#define CAROM_QUERY_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

// Which bodies a query sees, and how much work it may do. A NULL filter sees all, with no limit.
typedef struct {
    uint32_t mask; // of groups
    const carom_id *ignore;
    size_t ignore_count;
    carom_work_budget *budget; // NULL for no limit. A query that exhausts it finds nothing, so check `exhausted`.
} carom_filter;

// Sees all.
carom_filter carom_filter_defaults(void);

typedef struct {
    carom_id body;
    carom_vector point, normal; // on the body that was hit, and out of it
    double distance;            // along a ray
    double time;                // along a sweep, from 0 to 1
} carom_hit;

// `direction` may have any length. A ray that starts inside a convex shape does not hit it. `hit` may be NULL.
bool carom_world_raycast(const carom_world *world, carom_vector origin, carom_vector direction, double max_distance,
                         const carom_filter *filter, carom_hit *hit);

// Moves the shape along the screw between two poses, up to the first body that it touches. `hit` may be NULL.
bool carom_world_sweep(const carom_world *world, const carom_shape *shape, carom_pose from, carom_pose to,
                       const carom_filter *filter, carom_hit *hit);

// Writes up to `capacity` ids in rising order, and returns how many bodies the shape overlaps.
size_t carom_world_overlap(const carom_world *world, const carom_shape *shape, carom_pose place,
                           const carom_filter *filter, carom_id *ids, size_t capacity);

typedef struct {
    carom_id a, b;
    carom_vector point, normal; // the normal points from a to b
} carom_contact_point;

// Writes up to `capacity` of the points at which the last step found bodies touching, and returns how many there are.
size_t carom_world_contact_points(const carom_world *world, carom_contact_point *points, size_t capacity);

CAROM_END_DECLARATIONS

#endif
