// The separating axis of any two convex shapes, by the distance algorithm of Gilbert, Johnson and Keerthi (1988). It
// runs on the cores, and the radii are taken off afterwards.
//
// GJK needs the cores apart. Where they overlap a little or nearly touch, b is first lifted along the best axis so far.
// The closest points of the lifted pair give a better axis, and a round or two of that follows a resting contact from
// tick to tick. Only a deep overlap, or one with no earlier axis, needs EPA.
#include "collision/convex/axis.h"
#include "collision/convex/simplex.h"
#include "collision/convex/tuning.h"

typedef struct {
    const ConvexPair *pair;
    float tolerance; // distances under this are rounding error
    float clearance; // the distance that the cores are lifted to
} Gjk;

// An axis, with the cores' separation along it and the simplex that it came from.
typedef struct {
    Vec3 normal;
    float separation;
    Simplex simplex;
} Candidate;

// Starts a candidate from the support point along one axis.
static void start_from_axis(const ConvexPair *pair, Vec3 normal, Candidate *axis)
{
    axis->normal = normal;
    axis->simplex.vertices[0] = support_vertex(pair, normal);
    axis->simplex.weights[0] = 1;
    axis->simplex.count = 1;
    axis->separation = vec3_dot(axis->simplex.vertices[0].difference, normal);
}

static void shift_simplex(Simplex *simplex, Vec3 shift)
{
    for (uint32_t i = 0; i < simplex->count; i++)
        simplex->vertices[i].difference = vec3_add(simplex->vertices[i].difference, shift);
}

// Runs GJK with b moved by `lift` along the axis, and replaces the axis with that of the closest points. It ends when
// |v| - w·n is within the tolerance, for the closest point v of the simplex, n = v / |v| and the support point w.
// Returns false, and leaves the axis unusable, if the lifted cores touch.
static bool run_gjk(const Gjk *gjk, float lift, Candidate *axis)
{
    assert(axis->simplex.count >= 1);
    Vec3 shift = vec3_scale(axis->normal, lift);
    Simplex *simplex = &axis->simplex;
    shift_simplex(simplex, shift);
    float distance = INFINITY;
    for (int i = 0;; i++) {
        Vec3 nearest = simplex_reduce(simplex);
        float nearer = vec3_length(nearest);
        if (!(nearer > gjk->tolerance))
            return false;
        Vec3 normal = vec3_scale(nearest, 1 / nearer);
        SimplexVertex next = support_vertex(gjk->pair, normal);
        float separation = vec3_dot(next.difference, normal);
        bool stalled = nearer >= distance || i == GJK_MAX_ITERATIONS;
        if (!stalled || separation > axis->separation) {
            axis->normal = normal;
            axis->separation = separation;
        }
        if (stalled || nearer - separation - vec3_dot(shift, normal) <= gjk->tolerance)
            break;
        distance = nearer;
        next.difference = vec3_add(next.difference, shift);
        assert(simplex->count < count_of(simplex->vertices));
        simplex->vertices[simplex->count++] = next;
    }
    shift_simplex(simplex, vec3_negate(shift));
    return true;
}

// Returns false if the cores touch even when they are lifted.
static bool refine_by_lifting(const Gjk *gjk, Candidate *axis)
{
    for (int round = 0; round < GJK_MAX_LIFTS; round++) {
        Vec3 before = axis->normal;
        float lift = maxf(0, gjk->clearance - axis->separation);
        if (!run_gjk(gjk, lift, axis))
            return false;
        if (lift == 0 || vec3_dot(axis->normal, before) > GJK_SETTLED_COSINE)
            break;
    }
    return true;
}

// Starts a candidate from the cached simplex. The separation is that of its vertices only, so it may be too large.
static void read_cache(const ConvexPair *pair, Vec3 guess, Candidate *axis)
{
    assert(pair->hint->count >= 1 && pair->hint->count <= count_of(pair->hint->of_a));
    SimplexVertex *vertices = axis->simplex.vertices;
    axis->simplex.count = pair->hint->count;
    for (uint32_t i = 0; i < axis->simplex.count; i++)
        vertices[i] = indexed_vertex(pair, pair->hint->of_a[i], pair->hint->of_b[i]);
    axis->normal = guess;
    if (axis->simplex.count == 3) {
        Vec3 face = vec3_unit(vec3_cross(vec3_sub(vertices[1].difference, vertices[0].difference),
                                         vec3_sub(vertices[2].difference, vertices[0].difference)));
        float agreement = vec3_dot(face, guess);
        axis->normal = fabsf(agreement) > GJK_CACHED_FACE_COSINE ? vec3_scale(face, copysignf(1, agreement)) : guess;
    }
    axis->separation = FLT_MAX;
    for (uint32_t i = 0; i < axis->simplex.count; i++)
        axis->separation = minf(axis->separation, vec3_dot(vertices[i].difference, axis->normal));
}

static void write_cache(const ConvexPair *pair, const Simplex *simplex)
{
    if (!pair->hint || !convex_is_indexed(pair->a) || !convex_is_indexed(pair->b))
        return;
    assert(simplex->count <= count_of(pair->hint->of_a));
    *pair->hint = (SimplexCache){.count = (uint16_t)simplex->count};
    for (uint32_t i = 0; i < simplex->count; i++) {
        pair->hint->of_a[i] = (uint8_t)simplex->vertices[i].of_a;
        pair->hint->of_b[i] = (uint8_t)simplex->vertices[i].of_b;
    }
}

// Works from any starting axis, even one that points the wrong way.
static void search_from_scratch(const Gjk *gjk, Vec3 start, Candidate *axis)
{
    start_from_axis(gjk->pair, start, axis);
    if (!run_gjk(gjk, 0, axis))
        start_from_axis(gjk->pair, epa_axis(gjk->pair, start, gjk->tolerance), axis);
    Vec3 normal = axis->normal;
    if (axis->separation < gjk->clearance && !refine_by_lifting(gjk, axis))
        start_from_axis(gjk->pair, normal, axis);
}

SeparatingAxis gjk_axis(const ConvexPair *pair, Vec3 guess, float limit)
{
    assert(pair->a->kind >= pair->b->kind && pair->a->kind != CONVEX_HALF_SPACE);
    float radii = pair->a->radius + pair->b->radius;
    float size = pair->b->size > 0 ? minf(pair->a->size, pair->b->size) : pair->a->size;
    Gjk gjk = {pair, GJK_TOLERANCE * (pair_extent(pair) + size), 0};
    gjk.clearance = maxf(GJK_CLEARANCE_IN_SIZES * size, GJK_CLEARANCE_IN_TOLERANCES * gjk.tolerance);

    bool guessed = vec3_length_squared(guess) > 0, hinted = guessed && pair->hint && pair->hint->count > 0;
    Vec3 start = guessed ? guess : vec3_unit(pair->position);
    Candidate axis;
    if (hinted)
        read_cache(pair, guess, &axis);
    if (!hinted || axis.separation - radii > limit) {
        start_from_axis(pair, hinted ? axis.normal : start, &axis);
        if (axis.separation - radii > limit)
            return (SeparatingAxis){.normal = axis.normal, .separation = axis.separation - radii};
    }
    // A guess that shows a deep overlap may be on the wrong side of the shape.
    if (axis.separation < (guessed ? -GJK_STALE_DEPTH * size : 0) || !refine_by_lifting(&gjk, &axis))
        search_from_scratch(&gjk, start, &axis);
    write_cache(pair, &axis.simplex);

    Vec3 on_b = {0};
    for (uint32_t i = 0; i < axis.simplex.count; i++)
        on_b = vec3_add_scaled(on_b, axis.simplex.vertices[i].on_b, axis.simplex.weights[i]);
    return axis_between(pair, axis.normal, vec3_add_scaled(on_b, axis.normal, -axis.separation), on_b);
}
