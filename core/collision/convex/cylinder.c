// The separating axis of a cylinder and another shape, without GJK, which converges only slowly on a curved surface.
//
// Each pair of features proposes an axis and a witness point. The gap along any axis is at most the separation, and the
// signed distance from a point of one shape to the other is at least that. Where the two agree, the axis is the best.
#include "base/work_meter.h"
#include "collision/convex/axis.h"
#include "collision/convex/tuning.h"

typedef struct {
    float limit, tolerance;
    float widest;        // of the gaps that are known; infinite if there was no guess to start from
    SeparatingAxis best; // the last proposal
} AxisSearch;

static ConvexPair reversed(const ConvexPair *pair)
{
    Mat3 axes = mat3_transpose(pair->axes);
    return (ConvexPair){pair->b, pair->a, mat3_apply(axes, vec3_negate(pair->position)), axes, NULL};
}

// Takes an axis of the reversed pair to this one.
static SeparatingAxis turned_back(const ConvexPair *pair, SeparatingAxis axis)
{
    axis.normal = mat3_apply(pair->axes, vec3_negate(axis.normal));
    axis.point = point_of_b(pair, axis.point);
    return axis;
}

static float reach_along(const Convex *convex, Vec3 direction)
{
    if (convex->kind != CONVEX_CYLINDER)
        return vec3_dot(convex_support(convex, direction), direction) + convex->radius;
    return convex->half.y * fabsf(direction.y) +
           convex->half.x * sqrtf(direction.x * direction.x + direction.z * direction.z);
}

static float gap_along(const ConvexPair *pair, Vec3 normal)
{
    return vec3_dot(pair->position, normal) - reach_along(pair->a, normal) -
           reach_along(pair->b, mat3_apply_transposed(pair->axes, vec3_negate(normal)));
}

static float signed_distance(const Convex *cylinder, Vec3 point)
{
    Vec3 past = {sqrtf(point.x * point.x + point.z * point.z) - cylinder->half.x, fabsf(point.y) - cylinder->half.y, 0};
    return vec3_length(vec3_max(past, (Vec3){0})) + minf(maxf(past.x, past.y), 0);
}

// An axis that two touching features support is only a local minimum of an overlap, as is GJK's. So it must be no worse
// than the last tick's axis, or any that has been tried since.
static bool is_best(const AxisSearch *search, const ConvexPair *pair, float gap)
{
    return gap > search->tolerance ||
           (gap >= search->widest - search->tolerance && gap > -GJK_STALE_DEPTH * minf(pair->a->size, pair->b->size));
}

// `on_b` is a point of b's core. Returns whether the search is over.
static bool propose(AxisSearch *search, const ConvexPair *pair, Vec3 normal, float gap, Vec3 on_b)
{
    search->widest = maxf(search->widest, gap);
    bool proven = signed_distance(pair->a, on_b) - pair->b->radius - gap <= search->tolerance;
    search->best = (SeparatingAxis){normal, gap, vec3_add_scaled(on_b, normal, -pair->b->radius - gap / 2), proven};
    return proven || gap > search->limit;
}

// A cap of a, against b's lowest point over it.
static bool try_cap(AxisSearch *search, const ConvexPair *pair)
{
    Vec3 normal = {0, copysignf(1, pair->position.y), 0}, lowest = support_of_b(pair, vec3_negate(normal));
    return propose(search, pair, normal, lowest.y * normal.y - pair->a->half.y - pair->b->radius, lowest);
}

// The outward normal of an ellipse with the semi-axes a ≤ b at its nearest point to (x, y) in the first
// quadrant. It is along (x / (t + a²), y / (t + b²)), for the t at which (a x / (t + a²), b y / (t + b²)) has
// unit length. The reciprocal of that length is concave and nearly linear in t, so Newton's method climbs straight to
// the root (Moré and Sorensen, 1983).
static void ellipse_normal(float a, float b, float *x, float *y)
{
    float least = (FLT_EPSILON - 1) * a * a, t = maxf(maxf(a * (*x - a), b * (*y - b)), least);
    for (int step = 0; step < ELLIPSE_STEPS; step++) {
        float by_a = 1 / (t + a * a), by_b = 1 / (t + b * b), u = a * *x * by_a, v = b * *y * by_b;
        float squared = u * u + v * v;
        t = maxf(t + (sqrtf(squared) - 1) * squared / (u * u * by_a + v * v * by_b + FLT_MIN), least);
    }
    *x /= t + a * a;
    *y /= t + b * b;
}

// Seen along a's axis, a cylinder b is an ellipse that is drawn out along a line. In units of b's radius, this finds
// that outline's normal towards the axis.
static Vec3 normal_from_axis(const ConvexPair *pair, Vec3 *on_b)
{
    Vec3 axis = pair->axes.y, flat = {pair->position.x, 0, pair->position.z};
    float radius = pair->b->half.x, half = pair->b->half.y, tilt = sqrtf(axis.x * axis.x + axis.z * axis.z);
    Vec3 along = vec3_unit_or((Vec3){axis.x, 0, axis.z}, (Vec3){1, 0, 0}), across = {along.z, 0, -along.x};
    float ahead = vec3_dot(flat, along), aside = vec3_dot(flat, across);
    float x = maxf(fabsf(ahead) - half * tilt, 0) / radius, y = fabsf(aside) / radius;
    if (x > 0)
        ellipse_normal(maxf(fabsf(axis.y), FLT_EPSILON), 1, &x, &y);
    Vec3 normal =
        vec3_unit_or(vec3_add_scaled(vec3_scale(along, copysignf(x, ahead)), across, copysignf(y, aside)), across);
    Vec3 outwards = vec3_unit_or(vec3_add_scaled(vec3_negate(normal), axis, vec3_dot(normal, axis)), (Vec3){0});
    Vec3 side = vec3_add_scaled(pair->position, outwards, radius);
    // Along that line of b's side, the witness is nearest to a's axis, but level with a's side if it can be.
    float place = clampf(-ahead / (tilt + FLT_MIN), -half, half), height = side.y + place * axis.y;
    float excess = height - clampf(height, -pair->a->half.y, pair->a->half.y);
    place = clampf(place - excess / (axis.y + copysignf(FLT_MIN, axis.y)), -half, half);
    *on_b = vec3_add_scaled(side, axis, place);
    return normal;
}

static bool try_side(AxisSearch *search, const ConvexPair *pair)
{
    Vec3 on_b, normal = normal_from_axis(pair, &on_b);
    return propose(search, pair, normal, gap_along(pair, normal), on_b);
}

// An edge of b is a cylinder of no radius.
static bool try_edge(AxisSearch *search, const ConvexPair *pair, Vec3 start, Vec3 end)
{
    Vec3 middle = vec3_lerp(start, end, 0.5f), along = vec3_unit(vec3_sub(end, start)),
         across = vec3_perpendicular(along);
    Mat3 frame = {across, along, vec3_cross(across, along)}, inverse = mat3_transpose(frame);
    Convex edge = {CONVEX_CYLINDER, .half.y = vec3_distance(start, end) / 2};
    ConvexPair seen = {&edge, pair->a, mat3_apply(inverse, vec3_negate(middle)), inverse, NULL};
    Vec3 on_a, outwards = normal_from_axis(&seen, &on_a), normal = mat3_apply(frame, vec3_negate(outwards));
    float gap = gap_along(pair, normal), half = edge.half.y;
    // If the edge lies flat on a cap, its point nearest to the middle is the witness.
    if (propose(search, pair, normal, gap, vec3_add_scaled(middle, along, clampf(seen.position.y, -half, half))))
        return true;
    Vec3 on_b = vec3_add_scaled(middle, along, clampf(on_a.y, -half, half));
    if (propose(search, pair, normal, gap, on_b))
        return true;
    // Where it crosses a rim, neither is inside the other, but both points support the axis.
    Vec3 miss =
        vec3_add_scaled(vec3_sub(on_a, (Vec3){0, clampf(on_a.y, -half, half), 0}), outwards, -gap - pair->b->radius);
    search->best.has_point =
        vec3_length(miss) <= RIM_MISS_IN_TOLERANCES * search->tolerance && is_best(search, pair, gap);
    return search->best.has_point;
}

// The face of b, against a's lowest point over it.
static bool try_polygon(AxisSearch *search, const ConvexPair *pair, const ConvexFace *face)
{
    Vec3 normal = mat3_apply(pair->axes, vec3_negate(face->normal)), on_a = convex_support(pair->a, normal);
    Vec3 in_b = mat3_apply_transposed(pair->axes, vec3_sub(on_a, pair->position));
    float gap = vec3_dot(vec3_sub(in_b, face->corners[0]), face->normal);
    bool over = is_best(search, pair, gap);
    for (uint32_t i = 0, before = face->count - 1; i < face->count && over; before = i++)
        over = vec3_dot(vec3_cross(vec3_sub(face->corners[i], face->corners[before]), vec3_sub(in_b, face->corners[i])),
                        face->normal) >= 0;
    search->best = (SeparatingAxis){normal, gap, vec3_add_scaled(on_a, normal, gap / 2), over};
    return over || gap > search->limit;
}

// Tries what lies around b's nearest vertex along a guess. If that fails, it improves the guess.
static bool try_polytope(AxisSearch *search, const ConvexPair *pair, SeparatingAxis *guess)
{
    ConvexFace face;
    Vec3 direction = mat3_apply_transposed(pair->axes, vec3_negate(guess->normal));
    convex_facing(pair->b, direction, &face);
    uint32_t top = 0;
    for (uint32_t i = 1; i < face.count; i++)
        top = vec3_dot(face.corners[i], direction) > vec3_dot(face.corners[top], direction) ? i : top;
    Vec3 vertex = point_of_b(pair, face.corners[top]);
    enum { POLYGON, NEXT_EDGE, EDGE_BEFORE, VERTEX };
    for (int feature = POLYGON; feature <= VERTEX; feature++) {
        if (face.count == 2 && (feature == POLYGON || feature == EDGE_BEFORE))
            continue;
        bool over;
        if (feature == POLYGON) {
            over = try_polygon(search, pair, &face);
        } else if (feature == VERTEX) {
            ConvexPair point = {pair->a, &(Convex){.kind = CONVEX_POINT}, vertex, pair->axes, NULL};
            Vec3 normal = convex_axis(&point, guess->normal, FLT_MAX).normal;
            over = propose(search, pair, normal, gap_along(pair, normal), vertex);
        } else {
            uint32_t other = (top + (feature == NEXT_EDGE ? 1 : face.count - 1)) % face.count;
            over = try_edge(search, pair, vertex, point_of_b(pair, face.corners[other]));
        }
        if (over)
            return true;
        if (search->best.separation > guess->separation)
            *guess = search->best;
    }
    return false;
}

// A circle, and a point on it.
typedef struct {
    Vec3 center, axis, outwards;
    float radius;
} Rim;

static Rim rim_towards(const Convex *cylinder, Vec3 center, Vec3 axis, Vec3 direction)
{
    float rise = vec3_dot(direction, axis);
    return (Rim){vec3_add_scaled(center, axis, copysignf(cylinder->half.y, rise)), axis,
                 vec3_unit(vec3_add_scaled(direction, axis, -rise)), cylinder->half.x};
}

static Vec3 point_on(const Rim *rim)
{
    return vec3_add_scaled(rim->center, rim->outwards, rim->radius);
}

// Two rims that cross, by Newton's method on half the squared distance d², from their points along a guess. For the arc
// lengths s and t and the tangents u and v, the gradient is (-d·u, d·v). The Hessian has -u·v off its diagonal, and on
// it 1 plus each rim's curvature times the part of d that leads away from its centre.
static bool try_rims(AxisSearch *search, const ConvexPair *pair, Vec3 guess)
{
    Rim a = rim_towards(pair->a, (Vec3){0}, vec3_axis(1), guess);
    Rim b = rim_towards(pair->b, pair->position, pair->axes.y, vec3_negate(guess));
    for (int step = 0; step < RIM_STEPS; step++) {
        Vec3 u = vec3_cross(a.axis, a.outwards), v = vec3_cross(b.axis, b.outwards);
        Vec3 between = vec3_sub(point_on(&b), point_on(&a));
        float cosine = vec3_dot(u, v), slope_a = vec3_dot(between, u), slope_b = -vec3_dot(between, v);
        float bend_a = 1 + vec3_dot(between, a.outwards) / a.radius,
              bend_b = 1 - vec3_dot(between, b.outwards) / b.radius;
        float determinant = bend_a * bend_b - cosine * cosine;
        if (!(determinant > PARALLEL_SEGMENTS_SINE_SQUARED && 1 - cosine * cosine > PARALLEL_SEGMENTS_SINE_SQUARED))
            return false;
        if (fabsf(slope_a) + fabsf(slope_b) <= search->tolerance) {
            Vec3 normal = vec3_unit(vec3_cross(u, v));
            normal = vec3_scale(normal, copysignf(1, vec3_dot(normal, guess)));
            search->best = axis_between(pair, normal, point_on(&a), point_on(&b));
            return search->best.separation - gap_along(pair, normal) <= search->tolerance &&
                   is_best(search, pair, search->best.separation);
        }
        float move_a = (bend_b * slope_a + cosine * slope_b) / determinant;
        float move_b = (bend_a * slope_b + cosine * slope_a) / determinant;
        a.outwards = vec3_unit(vec3_add_scaled(a.outwards, u, move_a / a.radius));
        b.outwards = vec3_unit(vec3_add_scaled(b.outwards, v, move_b / b.radius));
    }
    return false;
}

typedef enum { SIDE_OF_A, CAP_OF_A, SIDE_OF_B, CAP_OF_B, RIMS, FEATURES } Feature;

static bool try_feature(AxisSearch *search, const ConvexPair *pair, Feature feature, Vec3 guess)
{
    if (feature == RIMS)
        return try_rims(search, pair, guess);
    if (feature < SIDE_OF_B)
        return feature == SIDE_OF_A ? try_side(search, pair) : try_cap(search, pair);
    ConvexPair swapped = reversed(pair);
    if (!(feature == SIDE_OF_B ? try_side(search, &swapped) : try_cap(search, &swapped)))
        return false;
    search->best = turned_back(pair, search->best);
    return true;
}

// The feature that the guess is nearest to being the normal of goes first.
static bool try_cylinder(AxisSearch *search, const ConvexPair *pair, Vec3 guess)
{
    float of_a = guess.y * guess.y, of_b = vec3_dot(guess, pair->axes.y) * vec3_dot(guess, pair->axes.y);
    const float sines_squared[FEATURES] = {of_a, 1 - of_a, of_b, 1 - of_b, 1 - FLUSH_COSINE * FLUSH_COSINE};
    Feature first = SIDE_OF_A;
    for (Feature feature = CAP_OF_A; feature < FEATURES; feature++)
        first = sines_squared[feature] < sines_squared[first] ? feature : first;
    bool over = try_feature(search, pair, first, guess);
    for (Feature feature = SIDE_OF_A; feature < FEATURES && !over; feature++)
        over = feature != first && try_feature(search, pair, feature, guess);
    return over;
}

static bool try_features(AxisSearch *search, const ConvexPair *pair, SeparatingAxis start)
{
    if (pair->b->kind == CONVEX_CYLINDER)
        return try_cylinder(search, pair, start.normal);
    if (try_cap(search, pair))
        return true;
    for (int round = 0; round < POLYTOPE_ROUNDS; round++) {
        float before = start.separation;
        if (try_polytope(search, pair, &start))
            return true;
        if (start.separation == before)
            break;
    }
    return false;
}

bool find_cylinder_axis(const ConvexPair *pair, Vec3 guess, float limit, SeparatingAxis *axis)
{
    assert(pair->a->kind == CONVEX_CYLINDER && pair->b->kind > CONVEX_POINT && pair->b->kind <= CONVEX_TRIANGLE);
    *axis = (SeparatingAxis){.normal = vec3_length_squared(guess) > 0 ? guess : vec3_unit(pair->position)};
    axis->separation = gap_along(pair, axis->normal);
    if (axis->separation > limit)
        return true;
    work_charge(WORK_AXIS);
    AxisSearch search = {limit, .tolerance = GJK_TOLERANCE * pair_extent(pair),
                         .widest = vec3_length_squared(guess) > 0 ? axis->separation : INFINITY};
    bool is_found = try_features(&search, pair, *axis);
    *axis = search.best;
    return is_found;
}
