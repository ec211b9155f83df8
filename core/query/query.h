// Rays, sweeps, overlaps and closest points against a set of bodies. None of them changes the bodies or the trees.
//
// All but query_raycast and query_closest need a memory guard. They charge the thread's work meter (base/work_meter.h),
// so they keep all their memory in the caller's scratch and may be unwound at any point.
#pragma once

#include "carom/query.h"
#include "collision/broad_phase/broad_phase.h"
#include "collision/shape_pair.h"
#include "math/screw.h"
#include "query/hits.h"
#include "query/soft_bounds.h"

// What a query searches.
typedef struct {
    const BodySet *bodies;
    const BroadPhase *broad_phase;
    const carom_filter *filter; // may be NULL
    const SoftState *soft;      // NULL to leave soft bodies out
    const SoftBounds *soft_bounds;
} QueryScene;

// The first body along a ray of unit direction. The hit's `body` is 0 if there is none.
carom_hit query_raycast(const QueryScene *scene, Dvec3 origin, Dvec3 direction, double max_distance);
void query_raycast_all(const QueryScene *scene, Dvec3 origin, Dvec3 direction, double max_distance, HitList *hits);

// The point with the least signed distance, if that is within the limit.
carom_hit query_closest(const QueryScene *scene, Dvec3 point, double max_distance);

// The first body that a shape meets as its centred frame follows a screw. A shape that starts inside a body hits it at
// time 0, and one that starts just touching it hits it only by moving in. The hit's `body` is 0 if there is none.
carom_hit query_sweep(const QueryScene *scene, const carom_shape *shape, const Screw *motion, CollideScratch *scratch);
void query_sweep_all(const QueryScene *scene, const carom_shape *shape, const Screw *motion, CollideScratch *scratch,
                     HitList *hits);

// The same for one of the scene's own bodies, moved in a straight line from `center`. It meets only what it collides
// with, and is free to leave what it has sunk into. If it meets nothing, the hit's `time` is 1.
carom_hit query_sweep_body(const QueryScene *scene, const JointSet *joints, uint32_t body, Dvec3 center, Dvec3 move,
                           CollideScratch *scratch);

// Each appends the ids of the rigid or the soft bodies that a shape overlaps, in no set order and perhaps twice. `pose`
// is that of its centred frame.
void query_overlap(const QueryScene *scene, const carom_shape *shape, Pose pose, CollideScratch *scratch,
                   KeyArray *ids);
void query_overlap_soft(const QueryScene *scene, const carom_shape *shape, Pose pose, KeyArray *ids);

typedef ARRAY(carom_nearby) NearbyList;

// By their bounds. These take no filter.
double query_body_distance(const QueryScene *scene, uint32_t body, Dvec3 point);
double query_soft_distance(const QueryScene *scene, uint32_t index, Dvec3 point);
void query_nearby(const QueryScene *scene, Dvec3 point, double radius, bool only_moving, NearbyList *found);
