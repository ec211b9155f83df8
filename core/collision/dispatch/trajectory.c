// Where a moving shape is at a given time, and bounds on how far it moves.
#include "collision/convex/axis.h"
#include "collision/dispatch/time_of_impact.h"

// Up to this square of half an angle, four terms of the series of its sine and cosine are exact in floats.
#define MAX_SHORT_SERIES 0.1f

static inline Quat turned(const Trajectory *trajectory, double time)
{
    Vec3 half = vec3_scale(trajectory->angular_velocity, (float)(time - trajectory->start) / 2);
    float squared = vec3_length_squared(half);
    if (squared > MAX_SHORT_SERIES) {
        Dvec3 whole = dvec3_scale(widen(trajectory->angular_velocity), time - trajectory->start);
        return quat_multiply(narrow_rotation(rotation_from_vector(whole)), trajectory->rotation);
    }
    half = vec3_scale(half, 1 - squared * (1.0f / 6 - squared * (1.0f / 120 - squared * (1.0f / 5040))));
    float cosine = 1 - squared * (1.0f / 2 - squared * (1.0f / 24 - squared * (1.0f / 720)));
    return quat_multiply((Quat){half.x, half.y, half.z, cosine}, trajectory->rotation);
}

Quat trajectory_rotation(const Trajectory *trajectory, double time)
{
    bool stays = time == trajectory->start || vec3_length_squared(trajectory->angular_velocity) == 0;
    return stays ? trajectory->rotation : quat_unit(turned(trajectory, time));
}

// A sphere's rotation does not affect collision, so it is not computed.
static Quat collision_rotation(const Trajectory *trajectory, double time)
{
    return trajectory->shape->symmetry == SYMMETRY_SPHERICAL ? trajectory->rotation : turned(trajectory, time);
}

ShapePair trajectories_at(const Trajectory *a, const Trajectory *b, double time)
{
    return (ShapePair){a->shape, b->shape, collision_rotation(a, time), collision_rotation(b, time),
                       .offset = dvec3_sub(trajectory_center(b, time), trajectory_center(a, time))};
}

// The speed of b's centre in a's rotating frame: |v_b - v_a - ω_a × (x_b - x_a)|.
static float speed_seen_from(const Trajectory *a, const Trajectory *b, double time)
{
    Vec3 offset = narrow(dvec3_sub(trajectory_center(b, time), trajectory_center(a, time)));
    Vec3 velocity = vec3_sub(trajectory_velocity(b, time), trajectory_velocity(a, time));
    return vec3_length(vec3_sub(velocity, vec3_cross(a->angular_velocity, offset)));
}

// A bound on the travel in a's rotating frame, which is far tighter for a body that rides in a spinning drum. The
// relative velocity there is quadratic in time. Over a span t it strays from the line between its ends by at most
// |ω_a × (g_b - g_a)| t² / 8, for the accelerations g.
static float travel_seen_from(const Trajectory *a, const Trajectory *b, double from, double to)
{
    float span = (float)(to - from);
    Vec3 bend = vec3_cross(a->angular_velocity, vec3_sub(b->acceleration, a->acceleration));
    float turning =
        b->shape->symmetry == SYMMETRY_SPHERICAL ? 0 : vec3_distance(a->angular_velocity, b->angular_velocity);
    return (maxf(speed_seen_from(a, b, from), speed_seen_from(a, b, to)) + vec3_length(bend) * span * span / 8 +
            turning * b->shape->radius) *
           span;
}

// travel = (greatest relative speed of the centres + speed of each surface by rotation) × span. On a parabola that
// relative speed is greatest at one end, and on a screw it is constant.
float trajectories_travel(const Trajectory *a, const Trajectory *b, double from, double to)
{
    float first = vec3_distance(trajectory_velocity(a, from), trajectory_velocity(b, from));
    float last = vec3_distance(trajectory_velocity(a, to), trajectory_velocity(b, to));
    float travel = (maxf(first, last) + shape_rotation_bound(a->shape, a->rotation, a->angular_velocity) +
                    shape_rotation_bound(b->shape, b->rotation, b->angular_velocity)) *
                   (float)(to - from);
    bool carries = a->shape->category != CATEGORY_CONVEX && !a->screw && !b->screw;
    return carries ? minf(travel, travel_seen_from(a, b, from, to)) : travel;
}

static bool is_rounded(const carom_shape *shape)
{
    return shape->category == CATEGORY_CONVEX && shape->solid.kind <= CONVEX_SEGMENT;
}

static Segment core_of(const Trajectory *path, double time, Vec3 center)
{
    if (path->shape->solid.kind == CONVEX_POINT)
        return (Segment){center, vec3_axis(1), 0};
    return (Segment){center, mat3_from_rotation(turned(path, time)).y, path->shape->solid.half.y};
}

// How far a core that turns by θ may reach along a normal by then. An end that is r from the middle follows its tangent
// to within r θ² / 2.
static float reach_after(Segment core, Vec3 turn, Vec3 normal)
{
    return core.half * (fabsf(vec3_dot(vec3_add(core.direction, vec3_cross(turn, core.direction)), normal)) +
                        vec3_length_squared(turn) / 2);
}

// In the time t, a parabola strays from its tangent by a t² / 2. The bound on the gap across the plane between the
// capsules is concave in time, so it is least at the start or at the end.
bool trajectories_miss(const Trajectory *a, const Trajectory *b, double from, double to, float closing)
{
    assert(!a->screw && !b->screw);
    float span = (float)(to - from);
    Vec3 offset = narrow(dvec3_sub(trajectory_center(b, from), trajectory_center(a, from)));
    Vec3 velocity = vec3_sub(trajectory_velocity(b, from), trajectory_velocity(a, from));
    float nearest = clampf(-vec3_dot(offset, velocity) / (vec3_length_squared(velocity) + FLT_MIN), 0, span);
    Vec3 stray = vec3_scale(vec3_sub(b->acceleration, a->acceleration), span * span / 2);
    if (vec3_length(vec3_add_scaled(offset, velocity, nearest)) >
        a->shape->radius + b->shape->radius + vec3_length(stray))
        return true;
    if (!is_rounded(a->shape) || !is_rounded(b->shape))
        return false;
    Segment of_a = core_of(a, from, (Vec3){0}), of_b = core_of(b, from, offset);
    Vec3 on_a, on_b;
    nearest_on_segments(of_a, of_b, &on_a, &on_b);
    float distance = vec3_distance(on_a, on_b);
    Vec3 normal = vec3_scale(vec3_sub(on_b, on_a), 1 / (distance + FLT_MIN));
    float last = vec3_dot(vec3_add_scaled(offset, velocity, span), normal) + minf(vec3_dot(stray, normal), 0) -
                 reach_after(of_a, vec3_scale(a->angular_velocity, span), normal) -
                 reach_after(of_b, vec3_scale(b->angular_velocity, span), normal);
    float rounding = 4 * FLT_EPSILON * (a->shape->radius + b->shape->radius);
    return last - rounding > minf(distance - closing, a->shape->solid.radius + b->shape->solid.radius);
}
