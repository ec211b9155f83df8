// The separating axis of any two convex cores, by the distance algorithm of Gilbert, Johnson and Keerthi (1988).
//
// Cores that overlap a little, or nearly touch, are first lifted apart along the best axis so far. The nearest points
// of the lifted pair give a better axis, and a round or two of that follows a resting contact from tick to tick.
#include "collision/convex/axis.h"
#include "collision/convex/simplex.h"

enum { MAX_ITERATIONS = 32, MAX_ROUNDS = 8 };

// The cosine of 1.8°: an axis that a round turns by less has settled.
static const float settled = 0.9995f;

typedef struct {
    const ConvexPair *pair;
    float tolerance; // what rounding blurs
    float clearance; // how far apart lifted cores are
} Search;

// An axis, with the cores' separation along it and the simplex that it came from.
typedef struct {
    Vec3 normal;
    float separation;
    Simplex shape;
} Candidate;

static void measure(const ConvexPair *pair, Vec3 normal, Candidate *axis)
{
    axis->normal = normal;
    axis->shape.vertices[0] = lowest_vertex(pair, normal);
    axis->shape.weights[0] = 1;
    axis->shape.count = 1;
    axis->separation = vec3_dot(axis->shape.vertices[0].difference, normal);
}

static void shift_simplex(Simplex *shape, Vec3 shift)
{
    for (uint32_t i = 0; i < shape->count; i++)
        shape->vertices[i].difference = vec3_add(shape->vertices[i].difference, shift);
}

// Improves the axis to that of the nearest points with b moved along it by `lift`. Returns false, with the axis spoilt,
// if the cores then touch.
static bool find_nearest(const Search *by, float lift, Candidate *axis)
{
    Vec3 shift = vec3_scale(axis->normal, lift);
    Simplex *shape = &axis->shape;
    shift_simplex(shape, shift);
    float distance = INFINITY;
    for (int i = 0;; i++) {
        Vec3 nearest = simplex_reduce(shape);
        float nearer = vec3_length(nearest);
        if (!(nearer > by->tolerance))
            return false;
        Vec3 normal = vec3_scale(nearest, 1 / nearer);
        SimplexVertex next = lowest_vertex(by->pair, normal);
        float separation = vec3_dot(next.difference, normal);
        bool stalled = nearer >= distance || i == MAX_ITERATIONS;
        if (!stalled || separation > axis->separation) {
            axis->normal = normal;
            axis->separation = separation;
        }
        if (stalled || nearer - separation - vec3_dot(shift, normal) <= by->tolerance)
            break;
        distance = nearer;
        next.difference = vec3_add(next.difference, shift);
        shape->vertices[shape->count++] = next;
    }
    shift_simplex(shape, vec3_negate(shift));
    return true;
}

static bool descend(const Search *by, Candidate *axis)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        Vec3 before = axis->normal;
        float lift = maxf(0, by->clearance - axis->separation);
        if (!find_nearest(by, lift, axis))
            return false;
        if (lift == 0 || vec3_dot(axis->normal, before) > settled)
            break;
    }
    return true;
}

// Takes up the last simplex. Its separation is only what its own vertices show, which descent then puts right.
static void recall(const ConvexPair *pair, Vec3 guess, Candidate *axis)
{
    SimplexVertex *vertices = axis->shape.vertices;
    axis->shape.count = pair->hint->count;
    for (uint32_t i = 0; i < axis->shape.count; i++)
        vertices[i] = numbered_vertex(pair, pair->hint->of_a[i], pair->hint->of_b[i]);
    axis->normal = guess;
    if (axis->shape.count == 3) {
        Vec3 face = vec3_unit(vec3_cross(vec3_sub(vertices[1].difference, vertices[0].difference),
                                         vec3_sub(vertices[2].difference, vertices[0].difference)));
        float agreement = vec3_dot(face, guess);
        axis->normal = fabsf(agreement) > 0.95f ? vec3_scale(face, copysignf(1, agreement)) : guess;
    }
    axis->separation = FLT_MAX;
    for (uint32_t i = 0; i < axis->shape.count; i++)
        axis->separation = minf(axis->separation, vec3_dot(vertices[i].difference, axis->normal));
}

static void remember(const ConvexPair *pair, const Simplex *shape)
{
    if (!pair->hint || !convex_is_numbered(pair->a) || !convex_is_numbered(pair->b))
        return;
    *pair->hint = (VertexHint){.count = (uint16_t)shape->count};
    for (uint32_t i = 0; i < shape->count; i++) {
        pair->hint->of_a[i] = (uint8_t)shape->vertices[i].of_a;
        pair->hint->of_b[i] = (uint8_t)shape->vertices[i].of_b;
    }
}

// From any axis, even one on the wrong side.
static void search_afresh(const Search *by, Vec3 start, Candidate *axis)
{
    measure(by->pair, start, axis);
    if (!find_nearest(by, 0, axis))
        measure(by->pair, penetration_axis(by->pair, start, by->tolerance), axis);
    Vec3 normal = axis->normal;
    if (axis->separation < by->clearance && !descend(by, axis))
        measure(by->pair, normal, axis);
}

SeparatingAxis gjk_axis(const ConvexPair *pair, Vec3 guess, float limit)
{
    float radii = pair->a->radius + pair->b->radius;
    float size = pair->b->size > 0 ? minf(pair->a->size, pair->b->size) : pair->a->size;
    float extent = vec3_largest(pair->a->half) + vec3_largest(pair->b->half) + vec3_largest(vec3_abs(pair->position));
    Search by = {pair, 1e-6f * (extent + size), 0};
    by.clearance = maxf(0.02f * size, 16 * by.tolerance);

    bool guessed = vec3_length_squared(guess) > 0, hinted = guessed && pair->hint && pair->hint->count > 0;
    Vec3 start = guessed ? guess : vec3_unit(pair->position);
    Candidate axis;
    if (hinted)
        recall(pair, guess, &axis);
    if (!hinted || axis.separation - radii > limit) {
        measure(pair, hinted ? axis.normal : start, &axis);
        if (axis.separation - radii > limit)
            return (SeparatingAxis){.normal = axis.normal, .separation = axis.separation - radii};
    }
    // A guess that shows a deep overlap may be on the wrong side altogether.
    if (axis.separation < (guessed ? -0.25f * size : 0) || !descend(&by, &axis))
        search_afresh(&by, start, &axis);
    remember(pair, &axis.shape);

    Vec3 on_b = {0};
    for (uint32_t i = 0; i < axis.shape.count; i++)
        on_b = vec3_add_scaled(on_b, axis.shape.vertices[i].on_b, axis.shape.weights[i]);
    return axis_between(pair, axis.normal, vec3_add_scaled(on_b, axis.normal, -axis.separation), on_b);
}
