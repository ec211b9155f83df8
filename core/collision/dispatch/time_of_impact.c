#include "collision/dispatch/time_of_impact.h"

#include "base/work_meter.h"
#include "collision/convex/local_pair.h"
#include "collision/dispatch/tuning.h"

typedef struct {
    const Trajectory *a, *b;
    const ToiInput *search;
    CollideScratch *scratch;
    float speed;        // an upper bound on the relative speed of their surfaces
    float acceleration; // an upper bound on the relative acceleration of their centres
    Vec3 guess;         // the last separating axis, in the local frame
    bool was_near;      // the last sample had manifolds, so the next one skips the test of distance
    SimplexCache hint;
} ToiPair;

// The separation at one time.
typedef struct {
    double time;
    float separation;
    float clear_for; // for this long the separation surely stays above the floor
} ToiSample;

// A bound on the speed along a normal n that rotation gives the surface: |ω × n| r, for the bounding radius r.
static float rotation_speed_along(const Trajectory *trajectory, Vec3 normal)
{
    return minf(shape_rotation_bound(trajectory->shape, trajectory->rotation, trajectory->angular_velocity),
                vec3_length(vec3_cross(trajectory->angular_velocity, normal)) * trajectory->shape->radius);
}

// A lower bound on the time that a gap d across a fixed plane takes to close. It solves d = c t + g t² / 2 as
//
//   t = 2 d / (c + √(c² + 2 g d)),   c = -n·(v_b - v_a) + |ω_a × n| r_a + |ω_b × n| r_b
//
// for the normal n and the bound g on the acceleration. This form of the root is stable as g goes to 0.
static float time_to_close(const ToiPair *pair, double time, Vec3 normal, float gap)
{
    Vec3 relative = vec3_sub(trajectory_velocity(pair->b, time), trajectory_velocity(pair->a, time));
    float closing =
        rotation_speed_along(pair->a, normal) + rotation_speed_along(pair->b, normal) - vec3_dot(relative, normal);
    gap = maxf(gap, 0);
    float divisor = closing + sqrtf(closing * closing + 2 * pair->acceleration * gap);
    return divisor > TOI_LEAST_CLOSING_SPEED ? 2 * gap / divisor : FLT_MAX;
}

static ToiSample sample_convex(ToiPair *pair, const ShapePair *shapes, double time, float floor, float travel)
{
    assert(shapes->a->category == CATEGORY_CONVEX && shapes->b->category == CATEGORY_CONVEX);
    LocalPair local_pair;
    local_pair_begin(&local_pair, shapes, travel);
    local_pair.local.hint = &pair->hint;
    SeparatingAxis axis = convex_axis(&local_pair.local, pair->guess, FLT_MAX);
    // The axis along which the shapes met need not be that of least penetration, as when one skims the other.
    if (axis.separation < floor / 2 && vec3_length_squared(pair->guess) > 0) {
        SeparatingAxis afresh = convex_axis(&local_pair.local, (Vec3){0}, FLT_MAX);
        axis = afresh.separation > axis.separation ? afresh : axis;
    }
    pair->guess = axis.normal;
    return (ToiSample){time, axis.separation,
                       time_to_close(pair, time, local_pair_normal(&local_pair, axis.normal), axis.separation - floor)};
}

// No single plane separates concave shapes or compounds. While they are far apart, the step is distance / speed. When
// they are near, each manifold's plane bounds the step, so sliding along a wall takes few steps. Whatever gave no
// manifold is at least `near` away, which bounds the step too.
static ToiSample sample_concave(ToiPair *pair, const ShapePair *shapes, double time, float floor, float travel)
{
    const carom_shape *smaller = shapes->a->radius < shapes->b->radius ? shapes->a : shapes->b;
    float near = minf(maxf(TOI_NEAR_IN_INNER_RADII * smaller->inner_radius, TOI_NEAR_IN_MARGINS * smaller->margin),
                      travel + pair->search->slop);
    float distance = pair->was_near ? 0 : shape_distance(shapes, travel + near, pair->scratch);
    if (distance >= near)
        return (ToiSample){time, distance, (distance - floor) / pair->speed};
    LocalManifoldArray *manifolds = &pair->scratch->local_manifolds;
    uint32_t first = manifolds->count;
    collide_shapes(shapes, near, NULL, pair->scratch);
    ToiSample found = {time, near, (near - minf(floor, 0)) / pair->speed};
    pair->was_near = manifolds->count > first;
    while (manifolds->count > first) {
        const LocalManifold *manifold = &array_pop(manifolds);
        found.separation = minf(found.separation, local_manifold_separation(manifold));
        float gap = local_manifold_separation(manifold) - floor;
        found.clear_for =
            minf(found.clear_for, maxf(time_to_close(pair, time, manifold->normal, gap), gap / pair->speed));
    }
    return found;
}

static ToiSample take_sample(ToiPair *pair, double time, float floor)
{
    pair->scratch->counters.toi_samples++;
    work_charge(WORK_TOI_SAMPLE);
    ShapePair shapes = trajectories_at(pair->a, pair->b, time);
    float travel = pair->speed * (float)(pair->search->to - time);
    bool both_convex = shapes.a->category == CATEGORY_CONVEX && shapes.b->category == CATEGORY_CONVEX;
    return (both_convex ? sample_convex : sample_concave)(pair, &shapes, time, floor, travel);
}

// Finds when the separation equals `level`, between a sample above it and one below. False position alternates with
// bisection: the first is quick on a straight approach, and the second is sure.
static double find_crossing(ToiPair *pair, ToiSample above, ToiSample below, float level)
{
    for (int i = 0; i < TOI_MAX_ROOT_STEPS; i++) {
        double fraction = i % 2 ? 0.5 : (above.separation - level) / (above.separation - below.separation);
        ToiSample middle = take_sample(pair, above.time + (below.time - above.time) * fraction, level);
        if (fabsf(middle.separation - level) < TOI_ROOT_TOLERANCE * pair->search->slop)
            return middle.time;
        *(middle.separation > level ? &above : &below) = middle;
    }
    return below.time;
}

// Whether the caller's axis alone proves that there is no hit. Most searches end here, without running GJK.
static bool cached_axis_separates(ToiPair *pair, float travel)
{
    assert(pair->a->shape->category == CATEGORY_CONVEX && pair->b->shape->category == CATEGORY_CONVEX);
    const ToiInput *search = pair->search;
    pair->scratch->counters.toi_samples++;
    work_charge(WORK_TOI_SAMPLE);
    ShapePair shapes = trajectories_at(pair->a, pair->b, search->from);
    LocalPair local_pair;
    local_pair_begin(&local_pair, &shapes, travel);
    Vec3 guess = mat3_apply_transposed(local_pair.axes, vec3_scale(search->axis, local_pair.sense));
    SeparatingAxis axis = convex_axis(&local_pair.local, guess, -FLT_MAX);
    float gap = axis.separation + minf(search->depth, search->touching_depth);
    return time_to_close(pair, search->from, local_pair_normal(&local_pair, axis.normal), gap) >=
               search->to - search->from &&
           gap > 0;
}

// On a screw, the centre accelerates by |ω × v|.
static float centripetal_acceleration(const Trajectory *trajectory)
{
    return trajectory->screw
               ? (float)dvec3_length(dvec3_cross(trajectory->screw->rotation_vector, trajectory->screw->velocity))
               : 0;
}

ToiResult time_of_impact(const Trajectory *a, const Trajectory *b, const ToiInput *search, CollideScratch *scratch,
                         double *time)
{
    assert(search->slop >= 0 && search->depth >= 0 && search->touching_depth >= 0);
    float travel = trajectories_travel(a, b, search->from, search->to);
    if (!(travel > 0))
        return TOI_NONE;
    ToiPair pair = {.a = a,
                    .b = b,
                    .search = search,
                    .scratch = scratch,
                    .speed = travel / (float)(search->to - search->from),
                    .acceleration = vec3_distance(a->acceleration, b->acceleration) + centripetal_acceleration(a) +
                                    centripetal_acceleration(b)};
    if (vec3_length_squared(search->axis) > 0 && cached_axis_separates(&pair, travel))
        return TOI_NONE;
    ToiSample now = take_sample(&pair, search->from, -search->depth), above = now;
    bool touching = now.separation <= search->slop;
    float surface = minf(now.separation, 0), depth = search->depth;
    // An existing overlap counts towards the depth, or a series of impacts could sink a body right through.
    if (touching)
        depth = clampf(search->touching_depth + surface, minf(depth, search->touching_depth), search->touching_depth);
    // A hit is detected at the separation `floor`, and then timed at the separation `level`.
    float level = surface - TOI_TARGET_DEPTH * search->slop, floor = surface - depth;
    if (touching)
        now = take_sample(&pair, search->from, floor);
    for (int i = 0; i < TOI_MAX_ADVANCES; i++) {
        *time = now.time + now.clear_for;
        if (*time >= search->to)
            return TOI_NONE;
        now = take_sample(&pair, *time, floor);
        if (now.separation > level)
            above = now;
        if (search->latest > 0 && above.time > search->latest)
            return TOI_NONE;
        if (now.separation < floor + TOI_ARRIVAL * depth) {
            if (!touching || search->rewinds_touching)
                *time = find_crossing(&pair, above, now, level);
            return TOI_HIT;
        }
    }
    return TOI_UNDECIDED;
}
