#include "collision/dispatch/collide.h"

#include "collision/convex/local_pair.h"
#include "collision/dispatch/compound.h"
#include "collision/dispatch/tuning.h"
#include "collision/mesh/concave.h"

void collide_scratch_free(CollideScratch *scratch)
{
    array_free(&scratch->local_manifolds);
    concave_scratch_free(scratch->concave);
    scratch->concave = NULL;
}

static bool has_concave(const ShapePair *pair)
{
    return pair->a->category == CATEGORY_CONCAVE || pair->b->category == CATEGORY_CONCAVE;
}

// The speculative margin along a normal n: margin + max(-n·advance, 0).
static float margin_along(const ConvexQuery *query, Vec3 normal)
{
    return query->margin + maxf(-vec3_dot(normal, query->advance), 0);
}

// Two spheres are the commonest pair, and need no local frame.
static float collide_spheres(const ShapePair *pair, ConvexQuery *query, LocalManifoldArray *manifolds)
{
    Vec3 offset = narrow(pair->offset);
    float distance = vec3_length(offset), separation = distance - pair->a->radius - pair->b->radius;
    query->axis = distance > CONCENTRIC_DISTANCE ? vec3_scale(offset, 1 / distance) : (Vec3){1, 0, 0};
    if (separation <= margin_along(query, query->axis)) {
        LocalManifold *manifold = array_add(manifolds);
        manifold->normal = query->axis;
        manifold->count = 1;
        manifold->points[0] =
            (ManifoldPoint){vec3_scale(manifold->normal, -pair->b->radius - separation / 2), separation};
    }
    return separation;
}

float collide_convex(const ShapePair *pair, ConvexQuery *query, LocalManifoldArray *manifolds)
{
    assert(pair->a->category == CATEGORY_CONVEX && pair->b->category == CATEGORY_CONVEX);
    if (pair->a->symmetry == SYMMETRY_SPHERICAL && pair->b->symmetry == SYMMETRY_SPHERICAL)
        return collide_spheres(pair, query, manifolds);
    LocalPair local_pair;
    float widest = query->margin + vec3_length(query->advance), limit = margin_along(query, query->axis);
    local_pair_begin(&local_pair, pair, widest);
    local_pair.local.hint = query->hint;
    Vec3 guess = mat3_apply_transposed(local_pair.axes, vec3_scale(query->axis, local_pair.sense));
    SeparatingAxis axis = convex_axis(&local_pair.local, guess, limit);
    // The search stopped early, at the margin of the old axis. Along the new axis the margin may be wider.
    if (axis.separation > limit && axis.separation <= margin_along(query, local_pair_normal(&local_pair, axis.normal)))
        axis = convex_axis(&local_pair.local, axis.normal, widest);
    query->axis = local_pair_normal(&local_pair, axis.normal);
    float margin = margin_along(query, query->axis);
    if (axis.separation > margin)
        return axis.separation;
    LocalManifold *manifold = array_add(manifolds);
    convex_manifold(&local_pair.local, &axis, margin, manifold);
    manifold->normal = local_pair_normal(&local_pair, manifold->normal);
    for (uint32_t i = 0; i < manifold->count; i++)
        manifold->points[i].position = local_pair_point(&local_pair, manifold->points[i].position);
    manifolds->count -= local_manifold_separation(manifold) > margin;
    return axis.separation;
}

typedef struct {
    float margin, least;
    TestBudget *budget;
    CollideScratch *scratch;
} PartsCollision;

static bool collide_part(void *context, const ShapePair *pair, Vec3 shift)
{
    PartsCollision *collision = context;
    LocalManifoldArray *manifolds = &collision->scratch->local_manifolds;
    uint32_t first = manifolds->count;
    float separation = collide_shapes(pair, collision->margin, collision->budget, collision->scratch);
    collision->least = minf(collision->least, separation);
    for (LocalManifold *manifold = manifolds->items + first; first < manifolds->count; first++, manifold++)
        for (uint32_t i = 0; i < manifold->count; i++)
            manifold->points[i].position = vec3_add(manifold->points[i].position, shift);
    return true;
}

float collide_shapes(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch)
{
    assert(!budget || budget->spent <= budget->allowed);
    if (has_parts(pair)) {
        // Parts beyond the reach are not visited, so the reach is the bound on their separation.
        PartsCollision collision = {margin, COMPOUND_REACH * margin, budget, scratch};
        uint32_t first = scratch->local_manifolds.count;
        visit_parts(pair, COMPOUND_REACH * margin, collide_part, &collision);
        merge_manifolds(pair, first, scratch);
        merge_across_seams(pair, &scratch->local_manifolds, first);
        return collision.least;
    }
    if (has_concave(pair))
        return concave_collide(pair, margin, budget, scratch);
    return collide_convex(pair, &(ConvexQuery){.margin = margin}, &scratch->local_manifolds);
}

typedef struct {
    float least;
    CollideScratch *scratch;
} PartsDistance;

static bool measure_part(void *context, const ShapePair *pair, Vec3 shift)
{
    (void)shift;
    PartsDistance *distance = context;
    distance->least = minf(distance->least, shape_distance(pair, distance->least, distance->scratch));
    return distance->least > 0;
}

float shape_distance(const ShapePair *pair, float limit, CollideScratch *scratch)
{
    if (has_parts(pair)) {
        PartsDistance distance = {maxf(limit, FLT_MIN), scratch};
        visit_parts(pair, limit, measure_part, &distance);
        return distance.least;
    }
    if (has_concave(pair))
        return concave_distance(pair, limit, scratch);
    LocalPair local_pair;
    local_pair_begin(&local_pair, pair, limit);
    return convex_axis(&local_pair.local, (Vec3){0}, limit).separation;
}
