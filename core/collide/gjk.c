// The separating axis of any two convex cores, by the distance algorithm of Gilbert, Johnson and Keerthi (1988).
//
// Cores that overlap or nearly touch are first lifted apart along the best axis so far. The nearest points of the
// lifted pair give a better axis, and a few such rounds settle on the least overlap, with no polytope to expand.
#include "collide/axis.h"
#include "collide/simplex.h"

enum { MAX_ITERATIONS = 32, MAX_ROUNDS = 8 };

typedef struct {
    const convex_pair *pair;
    float tolerance; // what rounding blurs
    float clearance; // how far apart lifted cores are
} search;

// An axis, with the cores' separation along it and the point of their difference that shows it.
typedef struct {
    vec3 normal;
    float separation;
    simplex_vertex extreme;
    vec3 on_b; // the nearest point
} candidate;

static candidate measure(const convex_pair *pair, vec3 normal)
{
    vec3 on_b = support_of_b(pair, vec3_negate(normal));
    vec3 difference = vec3_sub(on_b, convex_support(pair->a, normal));
    return (candidate){normal, vec3_dot(difference, normal), {difference, on_b}, on_b};
}

static vec3 nearest_on_b(const simplex *shape)
{
    vec3 point = {0};
    for (uint32_t i = 0; i < shape->count; i++)
        point = vec3_add_scaled(point, shape->vertices[i].on_b, shape->weights[i]);
    return point;
}

// Finds the nearest points with b moved by `lift` along the start's normal, and returns false if the cores then touch.
static bool find_nearest(const search *by, candidate start, float lift, candidate *found)
{
    vec3 shift = vec3_scale(start.normal, lift);
    simplex shape = {.count = 0};
    float distance = INFINITY;
    *found = start;
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        shape.vertices[shape.count++] =
            (simplex_vertex){vec3_add(found->extreme.difference, shift), found->extreme.on_b};
        vec3 nearest = simplex_reduce(&shape);
        float nearer = vec3_length(nearest);
        if (!(nearer > by->tolerance))
            return false;
        bool stalled = nearer >= distance;
        distance = nearer;
        candidate next = measure(by->pair, vec3_scale(nearest, 1 / distance));
        float gap = distance - next.separation - vec3_dot(shift, next.normal);
        if (stalled && next.separation < found->separation)
            break;
        *found = next;
        found->on_b = nearest_on_b(&shape);
        if (stalled || gap <= by->tolerance)
            break;
    }
    return true;
}

static candidate better_of(candidate best, const convex_pair *pair, vec3 normal)
{
    for (int side = 0; side < 2; side++, normal = vec3_negate(normal)) {
        candidate other = measure(pair, normal);
        best = other.separation > best.separation ? other : best;
    }
    return best;
}

// With nothing to go by, deep overlap starts from the best of both solids' own axes and nearest faces.
static candidate survey(const convex_pair *pair, candidate best)
{
    for (int axis = 0; axis < 3; axis++)
        best = better_of(better_of(best, pair, vec3_axis(axis)), pair, mat3_column(pair->axes, axis));
    convex_face face;
    convex_facing(pair->a, best.normal, &face);
    best = better_of(best, pair, face.normal);
    convex_facing(pair->b, mat3_apply_transposed(pair->axes, vec3_negate(best.normal)), &face);
    return better_of(best, pair, mat3_apply(pair->axes, face.normal));
}

static candidate descend(const search *by, candidate best)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        candidate next;
        float lift = maxf(0, by->clearance - best.separation);
        if (!find_nearest(by, best, lift, &next))
            break;
        bool settled = lift == 0 || vec3_dot(next.normal, best.normal) > 0.9995f;
        best = next;
        if (settled)
            break;
    }
    return best;
}

separating_axis gjk_axis(const convex_pair *pair, vec3 guess, float limit)
{
    float radii = pair->a->radius + pair->b->radius;
    bool guessed = vec3_length_squared(guess) > 0;
    candidate best = measure(pair, guessed ? guess : vec3_unit(pair->position));
    if (best.separation - radii > limit)
        return (separating_axis){.normal = best.normal, .separation = best.separation - radii};

    float size = pair->b->size > 0 ? minf(pair->a->size, pair->b->size) : pair->a->size;
    float extent = vec3_largest(pair->a->half) + vec3_largest(pair->b->half) + vec3_largest(vec3_abs(pair->position));
    search by = {pair, 1e-6f * (extent + size), 0};
    by.clearance = maxf(0.02f * size, 16 * by.tolerance);
    // A guess that shows a deep overlap may be on the wrong side altogether.
    if (best.separation < (guessed ? -0.2f * size : 0)) {
        candidate apart;
        best = find_nearest(&by, best, 0, &apart) ? apart : survey(pair, best);
        if (best.separation < by.clearance)
            best = descend(&by, best);
    } else {
        best = descend(&by, best);
    }
    return axis_between(pair, best.normal, vec3_add_scaled(best.on_b, best.normal, -best.separation), best.on_b);
}
