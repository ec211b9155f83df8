// The separating axes that have a closed form, and the choice among all the methods.
#include "collision/convex/axis.h"

#include "base/work_meter.h"
#include "collision/convex/tuning.h"

// Minimises |a(s) - b(t)|. With c = u·v for the directions u and v, and d from a's middle to b's, the lines are closest
// at s = (d·u - c d·v) / (1 - c²). Each parameter is then clamped and projected onto the other segment.
void nearest_on_segments(Segment a, Segment b, Vec3 *on_a, Vec3 *on_b)
{
    assert(a.half >= 0 && b.half >= 0);
    Vec3 between = vec3_sub(b.middle, a.middle);
    float cosine = vec3_dot(a.direction, b.direction), sine_squared = 1 - cosine * cosine;
    float along_a = vec3_dot(between, a.direction), along_b = vec3_dot(between, b.direction);
    float s =
        clampf(sine_squared > PARALLEL_SEGMENTS_SINE_SQUARED ? (along_a - cosine * along_b) / sine_squared : along_a,
               -a.half, a.half);
    float t = clampf(s * cosine - along_b, -b.half, b.half);
    s = clampf(t * cosine + along_a, -a.half, a.half);
    *on_a = vec3_add_scaled(a.middle, a.direction, s);
    *on_b = vec3_add_scaled(b.middle, b.direction, t);
}

SeparatingAxis segments_axis(const ConvexPair *pair, Vec3 direction_a, Vec3 direction_b)
{
    assert(pair->a->kind <= CONVEX_SEGMENT && pair->b->kind <= CONVEX_SEGMENT);
    Segment a = {{0, 0, 0}, direction_a, pair->a->half.y}, b = {pair->position, direction_b, pair->b->half.y};
    Vec3 on_a, on_b;
    nearest_on_segments(a, b, &on_a, &on_b);
    Vec3 between = vec3_sub(on_b, on_a);
    // Where the cores cross, the offset has no direction, so the normal is the one common to both.
    bool crossing = vec3_length_squared(between) < CROSSING_CORES_SQUARED * pair->a->radius * pair->a->radius;
    Vec3 normal = vec3_unit_or(crossing ? vec3_cross(a.direction, b.direction) : between, (Vec3){1, 0, 0});
    return axis_between(pair, normal, on_a, on_b);
}

static SeparatingAxis sphere_box_axis(const ConvexPair *pair)
{
    assert(pair->a->kind == CONVEX_BOX && pair->b->kind == CONVEX_POINT);
    Vec3 center = pair->position, half = pair->a->half;
    Vec3 nearest = vec3_min(vec3_max(center, vec3_negate(half)), half), between = vec3_sub(center, nearest);
    if (vec3_length_squared(between) > INSIDE_BOX_SQUARED)
        return axis_between(pair, vec3_unit(between), nearest, center);
    Vec3 heights = vec3_sub(vec3_abs(center), half);
    int axis = vec3_largest_axis(heights);
    Vec3 normal = vec3_scale(vec3_axis(axis), copysignf(1, vec3_at(center, axis)));
    return axis_between(pair, normal, vec3_add_scaled(center, normal, -vec3_at(heights, axis)), center);
}

static SeparatingAxis sphere_cylinder_axis(const ConvexPair *pair)
{
    assert(pair->a->kind == CONVEX_CYLINDER && pair->b->kind == CONVEX_POINT);
    Vec3 center = pair->position, flat = {center.x, 0, center.z};
    Vec3 outwards = vec3_unit_or(flat, (Vec3){1, 0, 0}), upwards = {0, copysignf(1, center.y), 0};
    float past_side = vec3_length(flat) - pair->a->half.x, past_cap = fabsf(center.y) - pair->a->half.y;
    Vec3 normal = past_side > past_cap ? outwards : upwards;
    float distance = maxf(past_side, past_cap);
    if (past_side > 0 && past_cap > 0) {
        Vec3 between = vec3_add_scaled(vec3_scale(outwards, past_side), upwards, past_cap);
        normal = vec3_unit_or(between, normal);
        distance = vec3_length(between);
    }
    return axis_between(pair, normal, vec3_add_scaled(center, normal, -distance), center);
}

static SeparatingAxis half_space_axis(const ConvexPair *pair)
{
    Vec3 lowest = support_of_b(pair, (Vec3){0, -1, 0});
    return axis_between(pair, (Vec3){0, 1, 0}, (Vec3){lowest.x, 0, lowest.z}, lowest);
}

SeparatingAxis convex_axis(const ConvexPair *pair, Vec3 guess, float limit)
{
    assert(pair->a->kind >= pair->b->kind);
    work_charge(WORK_AXIS);
    ConvexKind a = pair->a->kind, b = pair->b->kind;
    if (a == CONVEX_POINT)
        return axis_between(pair, vec3_unit(pair->position), (Vec3){0}, pair->position);
    if (a == CONVEX_SEGMENT)
        return segments_axis(pair, vec3_axis(1), pair->axes.y);
    if (a == CONVEX_HALF_SPACE)
        return half_space_axis(pair);
    if (a == CONVEX_BOX && b == CONVEX_POINT)
        return sphere_box_axis(pair);
    if (a == CONVEX_BOX && b == CONVEX_BOX)
        return box_sat_axis(pair, limit);
    if (a == CONVEX_CYLINDER && b == CONVEX_POINT)
        return sphere_cylinder_axis(pair);
    SeparatingAxis axis;
    return a == CONVEX_CYLINDER && find_cylinder_axis(pair, guess, limit, &axis) ? axis : gjk_axis(pair, guess, limit);
}
