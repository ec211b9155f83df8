// Where the bodies stood at recent ticks, for lag compensation (Bernier, "Latency Compensating Methods in Client/Server
// In-game Protocol Design and Optimization", GDC 2001).
//
// It is an undo log: each record holds the old poses of the bodies that moved, so a sleeping body costs nothing. To
// recall a moment, the log is undone into a table that stands in front of the world, with a tree of its own.
#pragma once

#include "bvh/box_tree.h"
#include "dynamics/bodies/bodies.h"

typedef struct {
    Dvec3 center;
    Quat rotation;
    carom_id id; // 0 if the slot was free
    uint32_t body;
} PastPose;

typedef ARRAY(PastPose) PastPoseArray;

// What happened between two ticks. An edit takes no time, and the step's motion is spread over the tick.
typedef struct {
    PastPoseArray before_edits, before_step;
} PastTick;

typedef struct carom_past {
    uint32_t reach; // ticks

    bool has_begun;
    uint64_t tick;         // of the last record
    PastPoseArray latest;  // by slot, as of the last record
    ARRAY(PastTick) ticks; // oldest first; the last ends at `tick`
    PastTick coming;       // the edits since then
    Bitset edited;         // the bodies in `coming`
    size_t pose_count;     // in `ticks`

    // The moment that was last recalled.
    Bitset displaced;       // the bodies that were elsewhere then, or were not there
    PastPoseArray recalled; // by slot; valid for those
    BoxTree tree;           // of those that were there
} Past;

// These two need a memory guard.
void past_record(Past *past, const BodySet *bodies, uint64_t tick);
void past_recall(Past *past, const BodySet *bodies, double tick); // from past_oldest_tick to the last record's

void past_forget(Past *past);
void past_free(Past *past);

static inline uint64_t past_oldest_tick(const Past *past)
{
    return past->tick - past->ticks.count;
}

// NULL if, at the recalled moment, the body was where it is now.
static inline const PastPose *past_pose_of(const Past *past, uint32_t body)
{
    bool is_displaced = past && body < past->recalled.count && bitset_has(&past->displaced, body);
    return is_displaced ? &past->recalled.items[body] : NULL;
}
