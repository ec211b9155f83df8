#include "dynamics/bodies/kinematic_path.h"

#include "math/screw.h"

// Maps a time on the world's clock into the span of the keys.
static double time_on_path(const KinematicPath *path, bool loop, double time)
{
    assert(path->count >= 1);
    double first = path->keys[0].time, span = path->keys[path->count - 1].time - first;
    if (loop && span > 0 && time > first)
        return time - span * floor((time - first) / span);
    return clampd(time, first, first + span);
}

Pose path_pose(const KinematicPath *path, bool loop, double time)
{
    time = time_on_path(path, loop, time);
    uint32_t low = 0, high = path->count - 1;
    if (time >= path->keys[high].time)
        return path->keys[high].pose;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(path->keys[middle].time <= time ? &low : &high) = middle;
    }
    const carom_path_key *from = &path->keys[low], *to = &path->keys[high];
    Screw motion = screw_between(from->pose, to->pose);
    return screw_at(&motion, (time - from->time) / (to->time - from->time));
}

bool path_is_running(const BodySet *bodies, uint32_t body, double time)
{
    const KinematicPath *path = bodies->assets.items[body].path;
    return path && (bodies->settings.items[body].path_loop || time < path->keys[path->count - 1].time);
}

// To within rounding: a nanometre, and a third of a microradian.
static bool same_pose(Pose a, Pose b)
{
    return dvec3_distance(a.position, b.position) < 1e-9 && fabs(dquat_dot(a.rotation, b.rotation)) > 1 - 1e-14;
}

// The velocities aim from where the body is, so rounding errors do not add up.
PathStep path_step(const BodySet *bodies, uint32_t body, const TickSettings *tick)
{
    assert(bodies->assets.items[body].path);
    const KinematicPath *path = bodies->assets.items[body].path;
    bool loop = bodies->settings.items[body].path_loop;
    double rate = tick->rate, now = tick_time(tick), next = tick->time_offset + (double)(tick->index + 1) / rate;
    Pose target = path_pose(path, loop, next);
    // A loop that does not end where it began jumps back, rather than flinging what is in the way.
    bool jumps = time_on_path(path, loop, next) < time_on_path(path, loop, now) &&
                 !same_pose(path->keys[0].pose, path->keys[path->count - 1].pose);
    Dvec3 moved = {0}, turn = {0};
    if (!jumps && !same_pose(path_pose(path, loop, now), target)) {
        moved =
            dvec3_sub(pose_apply(target, body_shape(bodies, body)->mass.center), bodies->motions.items[body].center);
        turn = rotation_to_vector(dquat_multiply(target.rotation, dquat_inverse(body_pose(bodies, body).rotation)));
    }
    return (PathStep){target, jumps, dvec3_scale(moved, rate), dvec3_scale(turn, rate)};
}
