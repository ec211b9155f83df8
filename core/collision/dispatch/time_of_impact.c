#include "collision/dispatch/time_of_impact.h"

#include "base/work_meter.h"
#include "collision/convex/solid_pair.h"

enum { MAX_ADVANCES = 200, MAX_BISECTIONS = 24 };

typedef struct {
    const Trajectory *a, *b;
    const ImpactSearch *search;
    CollideScratch *scratch;
    float speed;        // the most at which their surfaces move against each other
    float acceleration; // the most at which that of their centres changes
    Vec3 guess;
    bool was_near; // the last sample had patches, so the next need not ask the distance first
    VertexHint hint;
} Approach;

// How the shapes stand at one time.
typedef struct {
    double time;
    float separation;
    float clear_for; // the time for which they surely stay above the floor that was asked about
} Sample;

// Turning about the normal brings nothing nearer along it.
static float turning_along(const Trajectory *path, Vec3 normal)
{
    return minf(shape_rotation_bound(path->shape, path->rotation, path->angular_velocity),
                vec3_length(vec3_cross(path->angular_velocity, normal)) * path->shape->radius);
}

// How long a gap across a fixed plane takes to close, at the least.
static float time_to_close(const Approach *pair, double time, Vec3 normal, float gap)
{
    Vec3 relative = vec3_sub(trajectory_velocity(pair->b, time), trajectory_velocity(pair->a, time));
    float closing = turning_along(pair->a, normal) + turning_along(pair->b, normal) - vec3_dot(relative, normal);
    gap = maxf(gap, 0);
    float divisor = closing + sqrtf(closing * closing + 2 * pair->acceleration * gap);
    return divisor > 1e-12f ? 2 * gap / divisor : FLT_MAX;
}

static Sample sample_solids(Approach *pair, const ShapePair *shapes, double time, float floor, float travel)
{
    SolidPair solids;
    solid_pair_begin(&solids, shapes, travel);
    solids.local.hint = &pair->hint;
    SeparatingAxis axis = convex_axis(&solids.local, pair->guess, FLT_MAX);
    // The axis by which the shapes came together need not be their shortest way apart, as when one skims the other.
    if (axis.separation < floor / 2 && vec3_length_squared(pair->guess) > 0) {
        SeparatingAxis afresh = convex_axis(&solids.local, (Vec3){0}, FLT_MAX);
        axis = afresh.separation > axis.separation ? afresh : axis;
    }
    pair->guess = axis.normal;
    return (Sample){time, axis.separation,
                    time_to_close(pair, time, solid_pair_normal(&solids, axis.normal), axis.separation - floor)};
}

// No one plane separates concave shapes. Far apart, only their distance bounds the step. Near, each patch does, so
// that sliding along a wall costs few steps, and what lies beyond the patches bounds it too.
static Sample sample_any(Approach *pair, const ShapePair *shapes, double time, float floor, float travel)
{
    const carom_shape *smaller = shapes->a->radius < shapes->b->radius ? shapes->a : shapes->b;
    float near = minf(maxf(0.5f * smaller->inner_radius, 2 * smaller->margin), travel + pair->search->slop);
    float distance = pair->was_near ? 0 : shape_distance(shapes, travel + near, pair->scratch);
    if (distance >= near)
        return (Sample){time, distance, (distance - floor) / pair->speed};
    LocalManifoldArray *local_manifolds = &pair->scratch->local_manifolds;
    uint32_t first = local_manifolds->count;
    collide_shapes(shapes, near, NULL, pair->scratch);
    Sample found = {time, near, (near - minf(floor, 0)) / pair->speed};
    pair->was_near = local_manifolds->count > first;
    while (local_manifolds->count > first) {
        const LocalManifold *contact_manifold = &array_pop(local_manifolds);
        found.separation = minf(found.separation, local_manifold_separation(contact_manifold));
        float gap = local_manifold_separation(contact_manifold) - floor;
        found.clear_for =
            minf(found.clear_for, maxf(time_to_close(pair, time, contact_manifold->normal, gap), gap / pair->speed));
    }
    return found;
}

static Sample take_sample(Approach *pair, double time, float floor)
{
    pair->scratch->counters.toi_samples++;
    work_charge(WORK_TOI_SAMPLE);
    ShapePair shapes = trajectories_at(pair->a, pair->b, time);
    float travel = pair->speed * (float)(pair->search->to - time);
    bool solids = shapes.a->category == CATEGORY_CONVEX && shapes.b->category == CATEGORY_CONVEX;
    return (solids ? sample_solids : sample_any)(pair, &shapes, time, floor, travel);
}

// False position is quick on a straight approach, and every other step halves the bracket in case it is not one.
static double find_crossing(Approach *pair, Sample above, Sample below, float level)
{
    for (int i = 0; i < MAX_BISECTIONS; i++) {
        double fraction = i % 2 ? 0.5 : (above.separation - level) / (above.separation - below.separation);
        Sample middle = take_sample(pair, above.time + (below.time - above.time) * fraction, level);
        if (fabsf(middle.separation - level) < 0.05f * pair->search->slop)
            return middle.time;
        *(middle.separation > level ? &above : &below) = middle;
    }
    return below.time;
}

// Most searches end here, with no need to find the nearest points.
static bool axis_holds(Approach *pair, float travel)
{
    const ImpactSearch *search = pair->search;
    pair->scratch->counters.toi_samples++;
    work_charge(WORK_TOI_SAMPLE);
    ShapePair shapes = trajectories_at(pair->a, pair->b, search->from);
    SolidPair solids;
    solid_pair_begin(&solids, &shapes, travel);
    Vec3 guess = mat3_apply_transposed(solids.axes, vec3_scale(search->axis, solids.sense));
    SeparatingAxis axis = convex_axis(&solids.local, guess, -FLT_MAX);
    float gap = axis.separation + minf(search->depth, search->touching_depth);
    return time_to_close(pair, search->from, solid_pair_normal(&solids, axis.normal), gap) >=
               search->to - search->from &&
           gap > 0;
}

static float bend_of(const Trajectory *path)
{
    return path->screw ? (float)dvec3_length(dvec3_cross(path->screw->rotation_vector, path->screw->velocity)) : 0;
}

ImpactResult time_of_impact(const Trajectory *a, const Trajectory *b, const ImpactSearch *search,
                            CollideScratch *scratch, double *time)
{
    float travel = trajectories_travel(a, b, search->from, search->to);
    if (!(travel > 0))
        return IMPACT_NONE;
    Approach pair = {.a = a,
                     .b = b,
                     .search = search,
                     .scratch = scratch,
                     .speed = travel / (float)(search->to - search->from),
                     .acceleration = vec3_distance(a->acceleration, b->acceleration) + bend_of(a) + bend_of(b)};
    if (vec3_length_squared(search->axis) > 0 && axis_holds(&pair, travel))
        return IMPACT_NONE;
    Sample now = take_sample(&pair, search->from, -search->depth), above = now;
    bool touching = now.separation <= search->slop;
    float surface = minf(now.separation, 0), depth = search->depth;
    // The overlap that there is already counts, or blow after blow would let a body sink right through.
    if (touching)
        depth = clampf(search->touching_depth + surface, minf(depth, search->touching_depth), search->touching_depth);
    // Just under the surface, so that shapes which start on it and part are not taken to cross it.
    float level = surface - 0.1f * search->slop, floor = surface - depth;
    if (touching)
        now = take_sample(&pair, search->from, floor);
    for (int i = 0; i < MAX_ADVANCES; i++) {
        *time = now.time + now.clear_for;
        if (*time >= search->to)
            return IMPACT_NONE;
        now = take_sample(&pair, *time, floor);
        if (now.separation > level)
            above = now;
        if (search->latest > 0 && above.time > search->latest)
            return IMPACT_NONE;
        if (now.separation < floor + 0.25f * depth) {
            if (!touching || search->rewinds_touching)
                *time = find_crossing(&pair, above, now, level);
            return IMPACT_FOUND;
        }
    }
    return IMPACT_UNDECIDED;
}
