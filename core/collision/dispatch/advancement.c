#include "collision/dispatch/advancement.h"

#include "base/work_meter.h"
#include "collision/dispatch/tuning.h"
#include "collision/mesh/swept_triangles.h"

// A sphere that holds a leaf, and turns with its body.
typedef struct {
    Vec3 center; // in the body's centred frame
    float radius;
    float speed; // a bound on the speed that rotation about that centre gives the leaf's surface
} LeafBound;

typedef struct {
    ToiSearch *search;
    const Trajectory *a, *b;
    const PartPair *parts; // NULL for whole shapes
    const Chord *chord;    // b's; may be NULL
    uint32_t triangle;     // of a, or NONE
    LeafBound bound_a, bound_b;
    float max_depth;
    Vec3 guess;    // the last separating axis
    bool was_near; // the last sample had manifolds, so the next one skips the test of distance
    SimplexCache hint;
} LeafPair;

// A hit is detected at the separation `arrival`, a little above the `floor` that advancement aims for. If it `rewinds`,
// it is then timed at the separation `level`.
typedef struct {
    float level, arrival, floor;
    bool rewinds;
} HitDepths;

// The separation at one time.
typedef struct {
    double time;
    float separation;
    float clear_for; // for this long the separation surely stays above the floor
} ToiSample;

// An existing overlap counts towards the depth, or a series of impacts could sink a body right through.
static HitDepths depths_from(const ToiInput *input, float start, float max_depth)
{
    bool touching = start <= input->slop;
    float surface = minf(start, 0), deep = minf(input->touching_depth, max_depth),
          depth = minf(input->depth, max_depth);
    if (touching)
        depth = clampf(deep + surface, minf(depth, deep), deep);
    return (HitDepths){surface - TOI_TARGET_DEPTH * minf(input->slop, depth), surface - depth + TOI_ARRIVAL * depth,
                       surface - depth, !touching || input->rewinds_touching};
}

// The depths before the start has been measured. Whatever it turns out to be, they can only get deeper.
static HitDepths shallowest_depths(const ToiInput *input, float max_depth)
{
    return depths_from(input, 0, minf(input->depth, max_depth));
}

// A triangle has no thickness, so nothing can overlap it by more than its own inner radius.
static float max_depth_in_triangle(const carom_shape *shape)
{
    return TOI_TRIANGLE_DEPTH * shape->inner_radius;
}

float triangle_hit_level(const ToiSearch *search, const carom_shape *shape)
{
    float max_depth = max_depth_in_triangle(shape);
    return search->start_known ? depths_from(search->input, search->start, max_depth).arrival
                               : shallowest_depths(search->input, max_depth).arrival;
}

// The gap along a fixed normal closes by at most `speed` t + `acceleration` t² / 2. Of the speed, up to `swing` may be
// put in place of the acceleration `swing_acceleration`.
typedef struct {
    float speed, acceleration;
    float swing, swing_acceleration;
} Closing;

// Adds one leaf's motion along a normal n that points at the other. At the arm r from its body's centre, it swings at
// ω × r, which changes by at most |ω × n| |ω| |r| along n. It also turns in place, at up to |ω × n| times its radius.
static void add_closing(Closing *closing, const Trajectory *path, Quat rotation, const LeafBound *bound, Vec3 normal)
{
    if (bound->speed == 0 && vec3_length_squared(bound->center) == 0)
        return;
    Vec3 across = vec3_cross(normal, path->angular_velocity);
    float rate = vec3_length(across), arm = vec3_length(bound->center);
    closing->speed += minf(bound->speed, rate * bound->radius) + rate * arm;
    if (arm == 0 || rate == 0)
        return;
    closing->swing += rate * arm - vec3_dot(across, quat_rotate(rotation, bound->center));
    closing->swing_acceleration += rate * vec3_length(path->angular_velocity) * arm;
}

// Solves d = c t + g t² / 2 as t = 2 d / (c + √(c² + 2 g d)), a form that is stable as g goes to 0.
static float time_to_cover(float gap, float speed, float acceleration)
{
    float divisor = speed + sqrtf(speed * speed + 2 * acceleration * gap);
    return divisor > TOI_LEAST_CLOSING_SPEED ? 2 * gap / divisor : FLT_MAX;
}

// A lower bound on the time that a gap across a fixed plane takes to close. `whole` is the bodies at that time.
static float time_to_close(const LeafPair *pair, const ShapePair *whole, double time, Vec3 normal, float gap)
{
    Vec3 relative = vec3_sub(trajectory_velocity(pair->b, time), trajectory_velocity(pair->a, time));
    Closing closing = {-vec3_dot(relative, normal), .acceleration = pair->search->acceleration};
    add_closing(&closing, pair->a, whole->rotation_a, &pair->bound_a, normal);
    add_closing(&closing, pair->b, whole->rotation_b, &pair->bound_b, vec3_negate(normal));
    gap = maxf(gap, 0);
    float clear_for = maxf(time_to_cover(gap, closing.speed, closing.acceleration), gap / pair->search->speed);
    if (closing.swing > 0)
        clear_for = maxf(clear_for, time_to_cover(gap, closing.speed - closing.swing,
                                                  closing.acceleration + closing.swing_acceleration));
    return clear_for;
}

// Whether a plane of a, which b is `gap` from now, is still clear at the end of the chord, and so in between.
static bool chord_is_clear(const Chord *chord, const ShapePair *shapes, Vec3 normal, float gap)
{
    if (gap <= chord->stray)
        return false;
    Vec3 in_a = quat_unrotate(shapes->rotation_a, normal);
    float now = vec3_dot(narrow(dvec3_sub(center_seen_from_a(shapes), chord->start)), in_a) -
                shape_reach(shapes->b, quat_unrotate(shapes->rotation_b, vec3_negate(normal)));
    return gap + chord_height(chord, 1, in_a) - now > chord->stray;
}

// Past `travel`, the separation is a lower bound. The normal is in world axes.
static SeparatingAxis convex_separation(LeafPair *pair, const ShapePair *shapes, float floor, float travel)
{
    SeparatingAxis axis = shapes_axis(shapes, pair->guess, travel, travel + pair->search->input->slop, &pair->hint);
    // The axis along which the shapes met need not be that of least penetration, as when one skims the other.
    if (axis.separation < floor / 2 && vec3_length_squared(pair->guess) > 0 && !are_rounded(shapes)) {
        SeparatingAxis afresh = shapes_axis(shapes, (Vec3){0}, travel, FLT_MAX, &pair->hint);
        axis = afresh.separation > axis.separation ? afresh : axis;
    }
    pair->guess = axis.normal;
    return axis;
}

// No single plane separates a whole mesh from another shape. While they are far apart, the step is distance / speed.
// When they are near, each manifold's plane bounds the step, so sliding along a wall takes few steps. Whatever gave no
// manifold is at least `near` away, which bounds the step too.
static ToiSample sample_mesh(LeafPair *pair, const ShapePair *whole, const ShapePair *shapes, double time, float floor,
                             float travel)
{
    const ToiSearch *search = pair->search;
    const carom_shape *smaller = shapes->a->radius < shapes->b->radius ? shapes->a : shapes->b;
    float near = minf(maxf(TOI_NEAR_IN_INNER_RADII * smaller->inner_radius, TOI_NEAR_IN_MARGINS * smaller->margin),
                      travel + search->input->slop);
    float distance = pair->was_near ? 0 : shape_distance(shapes, travel + near, search->scratch);
    if (distance >= near)
        return (ToiSample){time, distance, (distance - floor) / search->speed};
    LocalManifoldArray *manifolds = &search->scratch->local_manifolds;
    uint32_t first = manifolds->count;
    collide_shapes(shapes, near, NULL, search->scratch);
    ToiSample found = {time, near, (near - minf(floor, 0)) / search->speed};
    pair->was_near = manifolds->count > first;
    while (manifolds->count > first) {
        const LocalManifold *manifold = &array_pop(manifolds);
        float separation = local_manifold_separation(manifold);
        found.separation = minf(found.separation, separation);
        found.clear_for = minf(found.clear_for, time_to_close(pair, whole, time, manifold->normal, separation - floor));
    }
    return found;
}

static ShapePair leaves_of(const LeafPair *pair, ShapePair whole)
{
    if (pair->parts && pair->parts->a.shape != whole.a)
        pair_enter_part(&whole, false, pair->parts->a.shape, pair->parts->a.place);
    if (pair->parts && pair->parts->b.shape != whole.b)
        pair_enter_part(&whole, true, pair->parts->b.shape, pair->parts->b.place);
    return whole;
}

static void count_sample(const ToiSearch *search)
{
    search->scratch->counters.toi_samples++;
    work_charge(WORK_TOI_SAMPLE);
}

// Unless it `looks_ahead`, the sample may have only its separation.
static ToiSample sample_at(LeafPair *pair, double time, const HitDepths *depths, bool looks_ahead)
{
    const ToiSearch *search = pair->search;
    count_sample(search);
    ShapePair whole = trajectories_at(pair->a, pair->b, time), shapes = leaves_of(pair, whole);
    float left = (float)(search->to - time), travel = search->speed * left;
    if (pair->triangle == NONE && (shapes.a->category == CATEGORY_CONCAVE || shapes.b->category == CATEGORY_CONCAVE))
        return sample_mesh(pair, &whole, &shapes, time, depths->floor, travel);
    SeparatingAxis axis = pair->triangle == NONE ? convex_separation(pair, &shapes, depths->floor, travel)
                                                 : triangle_separation(&shapes, pair->triangle,
                                                                       minf(search->input->slop, -depths->arrival));
    if (!looks_ahead)
        return (ToiSample){time, axis.separation, 0};
    float clear_for = time_to_close(pair, &whole, time, axis.normal, axis.separation - depths->floor);
    if (clear_for < left && pair->chord &&
        chord_is_clear(pair->chord, &shapes, axis.normal, axis.separation - depths->arrival))
        clear_for = FLT_MAX;
    return (ToiSample){time, axis.separation, clear_for};
}

static ToiSample take_sample(LeafPair *pair, double time, const HitDepths *depths)
{
    return sample_at(pair, time, depths, true);
}

// Finds when the separation equals the level, between a sample above it and one below. Two steps of false position,
// which is quick on a straight approach, alternate with one of bisection, which is sure.
static double find_crossing(LeafPair *pair, ToiSample above, ToiSample below, const HitDepths *depths)
{
    float level = depths->level;
    for (int i = 0; i < TOI_MAX_ROOT_STEPS; i++) {
        double fraction = i % 3 == 2 ? 0.5 : (above.separation - level) / (above.separation - below.separation);
        ToiSample middle = sample_at(pair, above.time + (below.time - above.time) * fraction, depths, false);
        if (fabsf(middle.separation - level) < TOI_ROOT_TOLERANCE * pair->search->input->slop)
            return middle.time;
        *(middle.separation > level ? &above : &below) = middle;
    }
    return below.time;
}

static void record(ToiSearch *search, ToiResult result, double time)
{
    if (search->result == TOI_NONE || time < search->time) {
        search->result = result;
        search->time = time;
    }
}

// Advances `now` until it arrives, and returns whether it did. Keeps the last sample over the level in `above`.
static bool advance(LeafPair *pair, const HitDepths *depths, ToiSample *now, ToiSample *above)
{
    ToiSearch *search = pair->search;
    for (int i = 0; now->separation >= depths->arrival; i++) {
        if (now->separation > depths->level)
            *above = *now;
        double next = now->time + now->clear_for;
        if (next >= search->to || above->time > search->time)
            return false;
        if (i == TOI_MAX_ADVANCES) {
            record(search, TOI_UNDECIDED, now->time);
            return false;
        }
        *now = take_sample(pair, next, depths);
    }
    return true;
}

static void advance_to_hit(LeafPair *pair, const HitDepths *depths, ToiSample now, ToiSample above)
{
    if (advance(pair, depths, &now, &above))
        record(pair->search, TOI_HIT, depths->rewinds ? find_crossing(pair, above, now, depths) : now.time);
}

static LeafBound bound_of(const Trajectory *path, const carom_shape *leaf, Vec3 center)
{
    bool whole = leaf == path->shape;
    return (LeafBound){center, leaf->radius,
                       whole ? shape_rotation_bound(leaf, path->rotation, path->angular_velocity)
                       : leaf->symmetry == SYMMETRY_SPHERICAL ? 0
                                                              : FLT_MAX};
}

// Whether the caller's axis alone proves that there is no hit. Most searches end here, without running GJK.
static bool cached_axis_separates(const LeafPair *pair, const ShapePair *shapes)
{
    const ToiInput *input = pair->search->input;
    float span = (float)(input->to - input->from);
    SeparatingAxis axis = shapes_axis(shapes, input->axis, pair->search->speed * span, -FLT_MAX, NULL);
    float gap = axis.separation + minf(input->depth, input->touching_depth);
    return gap > 0 && time_to_close(pair, shapes, input->from, axis.normal, gap) >= span;
}

// The depths follow from the first separation, so two convex shapes measure that before they know how far to go.
static void advance_convex(LeafPair *pair)
{
    const ToiSearch *search = pair->search;
    const ToiInput *input = search->input;
    count_sample(search);
    ShapePair shapes = trajectories_at(pair->a, pair->b, input->from);
    if (!are_rounded(&shapes) && vec3_length_squared(input->axis) > 0 && cached_axis_separates(pair, &shapes))
        return;
    SeparatingAxis axis = convex_separation(pair, &shapes, 0, search->speed * (float)(input->to - input->from));
    HitDepths depths = depths_from(input, axis.separation, FLT_MAX);
    ToiSample now = {input->from, axis.separation,
                     time_to_close(pair, &shapes, input->from, axis.normal, axis.separation - depths.floor)};
    advance_to_hit(pair, &depths, now, now);
}

void advance_whole(ToiSearch *search)
{
    const ToiInput *input = search->input;
    LeafPair pair = {search,
                     search->a,
                     search->b,
                     .triangle = NONE,
                     .bound_a = bound_of(search->a, search->a->shape, (Vec3){0}),
                     .bound_b = bound_of(search->b, search->b->shape, (Vec3){0})};
    if (pair.a->shape->category == CATEGORY_CONVEX && pair.b->shape->category == CATEGORY_CONVEX) {
        advance_convex(&pair);
        return;
    }
    HitDepths apart = depths_from(input, FLT_MAX, FLT_MAX);
    ToiSample now = take_sample(&pair, input->from, &apart);
    HitDepths depths = depths_from(input, now.separation, FLT_MAX);
    if (depths.floor != apart.floor)
        now = take_sample(&pair, input->from, &depths);
    advance_to_hit(&pair, &depths, now, now);
}

// The one time that a search makes the whole shapes' manifolds.
static float start_separation(ToiSearch *search)
{
    if (search->start_known)
        return search->start;
    LocalManifoldArray *manifolds = &search->scratch->local_manifolds;
    uint32_t first = manifolds->count;
    ShapePair whole = trajectories_at(search->a, search->b, search->input->from);
    collide_shapes(&whole, search->input->slop, NULL, search->scratch);
    search->start = FLT_MAX;
    search->start_known = true;
    while (manifolds->count > first)
        search->start = minf(search->start, local_manifold_separation(&array_pop(manifolds)));
    return search->start;
}

// Depth is measured from the whole shapes' overlap at the start, so that a body which has sunk into one tile does not
// catch on the next. Few pairs get as far as needing it.
static void advance_leaves(LeafPair *pair)
{
    ToiSearch *search = pair->search;
    HitDepths depths = shallowest_depths(search->input, pair->max_depth);
    ToiSample first = take_sample(pair, search->from, &depths), now = first, above = first;
    if (!advance(pair, &depths, &now, &above))
        return;
    if (first.time > search->input->from)
        first = take_sample(pair, search->input->from, &depths);
    depths = depths_from(search->input, minf(start_separation(search), first.separation), pair->max_depth);
    if (now.separation >= depths.arrival)
        now = take_sample(pair, now.time, &depths);
    advance_to_hit(pair, &depths, now, above.separation > depths.level ? above : first);
}

static LeafPair leaf_pair_of(ToiSearch *search, const PartPair *parts)
{
    return (LeafPair){search,
                      parts->a.path,
                      parts->b.path,
                      parts,
                      .triangle = NONE,
                      .bound_a = bound_of(parts->a.path, parts->a.shape, parts->a.place.position),
                      .bound_b = bound_of(parts->b.path, parts->b.shape, parts->b.place.position),
                      .max_depth = FLT_MAX};
}

void advance_parts(ToiSearch *search, const PartPair *parts)
{
    LeafPair pair = leaf_pair_of(search, parts);
    Chord chord = chord_between(&parts->ends[0], &parts->ends[1], parts->strays[0]);
    pair.chord = &chord;
    advance_leaves(&pair);
}

void advance_to_triangle(ToiSearch *search, const PartPair *parts, const Chord *chord, uint32_t triangle)
{
    LeafPair pair = leaf_pair_of(search, parts);
    pair.chord = chord;
    pair.triangle = triangle;
    pair.max_depth = max_depth_in_triangle(parts->b.shape);
    if (vec3_length_squared(pair.a->angular_velocity) > 0) {
        Vec3 center;
        pair.bound_a.radius = triangle_bounding_sphere(parts->a.shape->concave, triangle, &center);
        pair.bound_a.center = transform_apply(parts->a.place, center);
    }
    advance_leaves(&pair);
}
