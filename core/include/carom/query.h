// Questions about a world as it stands. Sensors are never hit. To a call that has no `error`, a bad number or a NULL
// shape finds nothing.
//
// Rays, closest points and carom_world_overlap_soft see soft bodies, which are in group 1. Cloth and solids are their
// triangles; rope, hair and springs are capsules of their `radius`.
#ifndef CAROM_QUERY_H
#define CAROM_QUERY_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

// Where a world's bodies stood at its last ticks, so that a query can see what a distant player saw.
typedef struct carom_past carom_past;

// It keeps that many ticks, or fewer if their poses would take over 48 MB. Returns NULL on failure.
carom_past *carom_past_create(uint32_t ticks, carom_error *error);
void carom_past_destroy(carom_past *past);

// Call it before and after each step. Its cost is in proportion to the bodies that moved.
carom_status carom_past_record(carom_past *past, const carom_world *world, carom_error *error);

// Call it after restoring the world to another tick, and before using the past for another world.
void carom_past_forget(carom_past *past);

uint64_t carom_past_oldest_tick(const carom_past *past, const carom_world *world);

// Picks the moment that a filter with this past shows, until the world next changes. `tick` may have a fraction. Bodies
// are where they were then, with their present shapes; those that have come or gone since are not seen. `budget` may be
// NULL.
carom_status carom_past_recall(carom_past *past, const carom_world *world, double tick, carom_work_budget *budget,
                               carom_error *error);

// Which bodies a query sees, and how much work it may do. A NULL filter sees all, with no limit.
typedef struct {
    uint32_t mask;          // the groups that it sees, as bits; all
    const carom_id *ignore; // bodies and soft bodies that it does not see; NULL
    size_t ignore_count;    // 0
    // NULL, the default, is no limit. A query that exhausts it fails with CAROM_ERROR_LIMIT, or if it has no `error`
    // finds nothing, so check `exhausted`.
    carom_work_budget *budget;
    const carom_past *past; // the moment that it asks about, for rigid bodies; NULL, the present
    bool rigid_only;        // it sees no soft bodies; false

    bool (*sees)(void *context, carom_id id); // is asked about each thing on the way, in no set order; NULL
    void *context;
} carom_filter;

// Sees all.
carom_filter carom_filter_defaults(void);

#define CAROM_NO_INDEX UINT32_MAX

typedef struct {
    carom_id body;       // or soft body
    carom_vector point;  // m, on it
    carom_vector normal; // a unit vector out of it
    double distance;     // m along a ray, or to the closest point: negative from inside a solid
    double time;         // along a sweep, from 0 to 1

    // Each is an index, or CAROM_NO_INDEX where it does not apply.
    uint32_t part;     // in the `parts` of the body's compound; of nested compounds, the outermost
    uint32_t triangle; // in carom_shape_surface of a shape or part that collides by its triangles
    uint32_t vertex;   // of a soft body: the one of its points that is nearest
} carom_hit;

// `direction` may have any length. A ray that starts inside a convex shape does not hit it. `hit` may be NULL.
bool carom_world_raycast(const carom_world *world, carom_vector origin, carom_vector direction, double max_distance,
                         const carom_filter *filter, carom_hit *hit);

// Where the ray first meets each body, nearest first. Writes up to `capacity` hits, and sets `count` to how many there
// are.
carom_status carom_world_raycast_all(const carom_world *world, carom_vector origin, carom_vector direction,
                                     double max_distance, const carom_filter *filter, carom_hit *hits, size_t capacity,
                                     size_t *count, carom_error *error);

// Moves the shape along the screw between two poses, up to the first rigid body that it touches. `hit` may be NULL.
bool carom_world_sweep(const carom_world *world, const carom_shape *shape, carom_pose from, carom_pose to,
                       const carom_filter *filter, carom_hit *hit);

// The same, but the shape goes on through each body that it touches. The hits are listed as those of a ray.
carom_status carom_world_sweep_all(const carom_world *world, const carom_shape *shape, carom_pose from, carom_pose to,
                                   const carom_filter *filter, carom_hit *hits, size_t capacity, size_t *count,
                                   carom_error *error);

// The point of any surface that is closest to `position`, or from inside solids that of the one which it is deepest in.
// The hit's `body` is 0 if nothing is within `max_distance`.
carom_status carom_world_closest(const carom_world *world, carom_vector position, double max_distance,
                                 const carom_filter *filter, carom_hit *hit, carom_error *error);

// Writes up to `capacity` ids in rising order, and returns how many rigid bodies the shape overlaps.
size_t carom_world_overlap(const carom_world *world, const carom_shape *shape, carom_pose place,
                           const carom_filter *filter, carom_id *ids, size_t capacity);

// The same for soft bodies. It sets `count`.
carom_status carom_world_overlap_soft(const carom_world *world, const carom_shape *shape, carom_pose place,
                                      const carom_filter *filter, carom_id *ids, size_t capacity, size_t *count,
                                      carom_error *error);

// Of a sphere that holds the body, in metres; 0 for any other id.
double carom_body_radius(const carom_world *world, carom_id id);

// Metres from a point to the bounds of a body or a soft body, so never more than to the thing itself. It is 0 within
// them, and infinite for any other id.
double carom_world_distance(const carom_world *world, carom_id id, carom_vector position);

typedef struct {
    carom_id id;
    double distance; // as from carom_world_distance
} carom_nearby;

// The bodies, sensors too, and the soft bodies within that distance. Writes up to `capacity` of them in no set order,
// and sets `count` to how many there are. With `only_moving`, it leaves out static bodies and sleeping dynamic ones.
carom_status carom_world_nearby(const carom_world *world, carom_vector position, double radius, bool only_moving,
                                carom_nearby *found, size_t capacity, size_t *count, carom_error *error);

// One region where something touches a body.
typedef struct {
    carom_id body;       // the other; in a sensor it may be a soft body
    bool sensor;         // one of the two is a sensor that holds the other, and all below is zero
    carom_vector point;  // m: the centre of pressure
    carom_vector normal; // a unit vector, the way that the other pushes
    double depth;        // m of overlap; a little under 0 for a gap
    carom_vector force;  // N on the body, with friction, over the last tick that it was awake
} carom_contact;

// What the last step found touching a body, in order of the others' ids. Writes up to `capacity` contacts, and sets
// `count` to how many there are.
carom_status carom_body_contacts(const carom_world *world, carom_id id, carom_contact *contacts, size_t capacity,
                                 size_t *count, carom_error *error);

typedef struct {
    carom_id a, b;       // the two bodies
    carom_vector point;  // m
    carom_vector normal; // a unit vector from a to b
} carom_contact_point;

// Writes up to `capacity` of the points at which the last step found bodies touching, and returns how many there are.
size_t carom_world_contact_points(const carom_world *world, carom_contact_point *points, size_t capacity);

CAROM_END_DECLARATIONS

#endif
