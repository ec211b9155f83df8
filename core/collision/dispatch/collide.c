#include "collision/dispatch/collide.h"

#include "collision/convex/solid_pair.h"
#include "collision/dispatch/compound.h"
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

static float margin_along(const SolidQuery *query, Vec3 normal)
{
    return query->margin + maxf(-vec3_dot(normal, query->advance), 0);
}

// The commonest pair needs no frames.
static float collide_spheres(const ShapePair *pair, SolidQuery *query, LocalManifoldArray *local_manifolds)
{
    Vec3 offset = narrow(pair->offset);
    float distance = vec3_length(offset), separation = distance - pair->a->radius - pair->b->radius;
    query->axis = distance > 1e-15f ? vec3_scale(offset, 1 / distance) : (Vec3){1, 0, 0};
    if (separation <= margin_along(query, query->axis)) {
        LocalManifold *contact_manifold = array_add(local_manifolds);
        contact_manifold->normal = query->axis;
        contact_manifold->count = 1;
        contact_manifold->points[0] =
            (ManifoldPoint){vec3_scale(contact_manifold->normal, -pair->b->radius - separation / 2), separation};
    }
    return separation;
}

float collide_solids(const ShapePair *pair, SolidQuery *query, LocalManifoldArray *local_manifolds)
{
    if (pair->a->symmetry == SYMMETRY_SPHERICAL && pair->b->symmetry == SYMMETRY_SPHERICAL)
        return collide_spheres(pair, query, local_manifolds);
    SolidPair solids;
    float widest = query->margin + vec3_length(query->advance), limit = margin_along(query, query->axis);
    solid_pair_begin(&solids, pair, widest);
    solids.local.hint = query->hint;
    Vec3 guess = mat3_apply_transposed(solids.axes, vec3_scale(query->axis, solids.sense));
    SeparatingAxis axis = convex_axis(&solids.local, guess, limit);
    // The search may have stopped at another axis, along which b advances farther.
    if (axis.separation > limit && axis.separation <= margin_along(query, solid_pair_normal(&solids, axis.normal)))
        axis = convex_axis(&solids.local, axis.normal, widest);
    query->axis = solid_pair_normal(&solids, axis.normal);
    float margin = margin_along(query, query->axis);
    if (axis.separation > margin)
        return axis.separation;
    LocalManifold *contact_manifold = array_add(local_manifolds);
    convex_manifold(&solids.local, &axis, margin, contact_manifold);
    contact_manifold->normal = solid_pair_normal(&solids, contact_manifold->normal);
    for (uint32_t i = 0; i < contact_manifold->count; i++)
        contact_manifold->points[i].position = solid_pair_point(&solids, contact_manifold->points[i].position);
    local_manifolds->count -= local_manifold_separation(contact_manifold) > margin;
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
    LocalManifoldArray *local_manifolds = &collision->scratch->local_manifolds;
    uint32_t first = local_manifolds->count;
    float separation = collide_shapes(pair, collision->margin, collision->budget, collision->scratch);
    collision->least = minf(collision->least, separation);
    for (LocalManifold *contact_manifold = local_manifolds->items + first; first < local_manifolds->count;
         first++, contact_manifold++)
        for (uint32_t i = 0; i < contact_manifold->count; i++)
            contact_manifold->points[i].position = vec3_add(contact_manifold->points[i].position, shift);
    return true;
}

float collide_shapes(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch)
{
    if (has_parts(pair)) {
        // Looking farther than the margin gives a bound that is worth keeping.
        PartsCollision collision = {margin, 2 * margin, budget, scratch};
        uint32_t first = scratch->local_manifolds.count;
        visit_parts(pair, 2 * margin, collide_part, &collision);
        merge_manifolds(pair, first, scratch);
        mend_seams(pair, &scratch->local_manifolds, first);
        return collision.least;
    }
    if (has_concave(pair))
        return concave_collide(pair, margin, budget, scratch);
    return collide_solids(pair, &(SolidQuery){.margin = margin}, &scratch->local_manifolds);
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
    SolidPair solids;
    solid_pair_begin(&solids, pair, limit);
    return convex_axis(&solids.local, (Vec3){0}, limit).separation;
}
