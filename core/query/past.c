#include "query/past.h"

#include "base/work_meter.h"
#include "collision/broad_phase/broad_phase.h"
#include "math/screw.h"

// 48 MB of poses, which is a second of 17,000 moving bodies at 60 Hz. With more, the oldest ticks are dropped early.
enum { MAX_POSES = 1 << 20 };

// Units of the work meter, to undo one pose and to put one body into the tree.
enum { WORK_UNDO = 1, WORK_LEAF = 20 };

static PastPose present_pose(const BodySet *bodies, uint32_t body)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    return (PastPose){motion->center, motion->rotation, body_id(bodies, body), body};
}

static void cover_slots(PastPoseArray *poses, uint32_t slots)
{
    for (uint32_t body = poses->count; body < slots; body++)
        array_push(poses, (PastPose){.body = body});
}

static void free_tick(PastTick *tick)
{
    array_free(&tick->before_edits);
    array_free(&tick->before_step);
}

static size_t count_poses(const PastTick *tick)
{
    return (size_t)tick->before_edits.count + tick->before_step.count;
}

// Returns the oldest tick, emptied.
static PastTick take_oldest(Past *past)
{
    PastTick oldest = past->ticks.items[0];
    array_erase(&past->ticks, 0, 1);
    past->pose_count -= count_poses(&oldest);
    oldest.before_edits.count = oldest.before_step.count = 0;
    return oldest;
}

static void drop_oldest(Past *past)
{
    PastTick oldest = take_oldest(past);
    free_tick(&oldest);
}

void past_forget(Past *past)
{
    while (past->ticks.count)
        drop_oldest(past);
    past->coming.before_edits.count = past->coming.before_step.count = 0;
    past->latest.count = past->recalled.count = 0;
    array_zero(&past->edited);
    box_tree_clear(&past->tree);
    past->has_begun = false;
}

void past_free(Past *past)
{
    past_forget(past);
    free_tick(&past->coming);
    array_free(&past->ticks);
    array_free(&past->latest);
    array_free(&past->edited);
    array_free(&past->displaced);
    array_free(&past->recalled);
    box_tree_free(&past->tree);
}

static void begin(Past *past, const BodySet *bodies, uint64_t tick)
{
    past_forget(past);
    array_resize(&past->latest, bodies->traits.count);
    for (uint32_t body = 0; body < bodies->traits.count; body++)
        past->latest.items[body] = present_pose(bodies, body);
    past->tick = tick;
    past->has_begun = true;
}

// Returns whether it differs from the one that it replaces, which goes to `old`.
static bool update_latest(Past *past, const BodySet *bodies, uint32_t body, PastPose *old)
{
    PastPose now = body < bodies->traits.count ? present_pose(bodies, body) : (PastPose){.body = body};
    *old = past->latest.items[body];
    past->latest.items[body] = now;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): it has no padding
    return memcmp(&now, old, sizeof now) != 0;
}

// A body is logged once, however often it is edited. One that was logged is looked at again, because a restored
// snapshot may have taken its edit back.
static void log_edits(Past *past, const BodySet *bodies)
{
    PastPose old;
    bitset_cover(&past->edited, past->latest.count);
    array_each (const PastPose, logged, &past->coming.before_edits)
        update_latest(past, bodies, logged->body, &old);
    bitset_each (body, &bodies->changed) {
        if (bitset_has(&past->edited, body) || !update_latest(past, bodies, body, &old))
            continue;
        array_push(&past->coming.before_edits, old);
        bitset_add(&past->edited, body);
    }
}

static void log_step(Past *past, const BodySet *bodies)
{
    PastPose old;
    bitset_each (body, &bodies->changed)
        if (update_latest(past, bodies, body, &old))
            array_push(&past->coming.before_step, old);
    array_each (const PastPose, logged, &past->coming.before_edits)
        bitset_remove(&past->edited, logged->body);
}

// The tick that falls out of reach lends its arrays to the next, so that a warm record allocates nothing.
static void end_tick(Past *past)
{
    array_push(&past->ticks, past->coming);
    past->pose_count += count_poses(&past->coming);
    past->coming = (PastTick){0};
    past->tick++;
    if (past->ticks.count > past->reach || past->pose_count > MAX_POSES)
        past->coming = take_oldest(past);
    while (past->pose_count > MAX_POSES)
        drop_oldest(past);
}

void past_record(Past *past, const BodySet *bodies, uint64_t tick)
{
    cover_slots(&past->latest, bodies->traits.count);
    if (past->has_begun && tick == past->tick) {
        log_edits(past, bodies);
    } else if (past->has_begun && tick == past->tick + 1) {
        log_step(past, bodies);
        end_tick(past);
    } else {
        begin(past, bodies, tick);
    }
}

static void undo(Past *past, const PastPoseArray *log)
{
    work_charge((uint64_t)WORK_UNDO * log->count);
    array_each (const PastPose, old, log) {
        past->recalled.items[old->body] = *old;
        bitset_add(&past->displaced, old->body);
    }
}

// The centre goes straight and the body turns at an even rate, which is how a client draws it between two frames.
static PastPose pose_between(const PastPose *from, const PastPose *to, double fraction)
{
    Dquat start = dquat_unit(widen_rotation(from->rotation)), end = dquat_unit(widen_rotation(to->rotation));
    Dvec3 turn = rotation_to_vector(dquat_multiply(end, dquat_inverse(start)));
    Dquat rotation = dquat_multiply(rotation_from_vector(dvec3_scale(turn, fraction)), start);
    return (PastPose){dvec3_lerp(from->center, to->center, fraction), narrow_rotation(rotation), from->id, from->body};
}

// Goes back from the end of a step to that share of it.
static void undo_partly(Past *past, const PastPoseArray *log, double fraction)
{
    work_charge((uint64_t)WORK_SHAPE * log->count);
    array_each (const PastPose, old, log) {
        const PastPoseArray *after = bitset_has(&past->displaced, old->body) ? &past->recalled : &past->latest;
        const PastPose *later = &after->items[old->body];
        past->recalled.items[old->body] =
            fraction > 0 && later->id == old->id ? pose_between(old, later, fraction) : *old;
        bitset_add(&past->displaced, old->body);
    }
}

static void plant_tree(Past *past, const BodySet *bodies)
{
    bitset_each (body, &past->displaced) {
        const PastPose *pose = &past->recalled.items[body];
        if (!pose->id || body >= bodies->traits.count || pose->id != body_id(bodies, body))
            continue;
        work_charge(WORK_LEAF);
        const carom_shape *shape = body_shape(bodies, body);
        Aabb box = aabb_inflate(shape_bounds(shape, pose->rotation), shape->margin);
        box_tree_insert(&past->tree, body, box_in_world(pose->center, box));
    }
}

void past_recall(Past *past, const BodySet *bodies, double tick)
{
    assert(past->has_begun && tick >= (double)past_oldest_tick(past) && tick <= (double)past->tick);
    bitset_cover(&past->displaced, past->latest.count);
    array_zero(&past->displaced);
    cover_slots(&past->recalled, past->latest.count);
    box_tree_clear(&past->tree);
    uint64_t whole = (uint64_t)tick;
    if (whole == past->tick)
        return;

    uint32_t first = (uint32_t)(whole - past_oldest_tick(past));
    undo(past, &past->coming.before_edits);
    for (uint32_t i = past->ticks.count - 1; i > first; i--) {
        undo(past, &past->ticks.items[i].before_step);
        undo(past, &past->ticks.items[i].before_edits);
    }
    undo_partly(past, &past->ticks.items[first].before_step, tick - (double)whole);
    plant_tree(past, bodies);
}
