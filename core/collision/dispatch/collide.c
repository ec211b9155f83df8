#include "collision/dispatch/collide.h"

#include "collision/convex/solid_pair.h"
#include "collision/dispatch/compound.h"
#include "collision/mesh/concave.h"

void collide_scratch_free(collide_scratch *scratch)
{
    array_free(&scratch->local_manifolds);
    concave_scratch_free(scratch->concave);
    scratch->concave = NULL;
}

static bool has_concave(const shape_pair *pair)
{
    return pair->a->category == CATEGORY_CONCAVE || pair->b->category == CATEGORY_CONCAVE;
}

static float margin_along(const solid_query *query, vec3 normal)
{
    return query->margin + maxf(-vec3_dot(normal, query->advance), 0);
}

// The commonest pair needs no frames.
static float collide_spheres(const shape_pair *pair, solid_query *query, local_manifold_array *local_manifolds)
{
    vec3 offset = narrow(pair->offset);
    float distance = vec3_length(offset), separation = distance - pair->a->radius - pair->b->radius;
    query->axis = distance > 1e-15f ? vec3_scale(offset, 1 / distance) : (vec3){1, 0, 0};
    if (separation <= margin_along(query, query->axis)) {
        local_manifold *contact_manifold = array_add(local_manifolds);
        contact_manifold->normal = query->axis;
        contact_manifold->count = 1;
        contact_manifold->points[0] =
            (manifold_point){vec3_scale(contact_manifold->normal, -pair->b->radius - separation / 2), separation};
    }
    return separation;
}

float collide_solids(const shape_pair *pair, solid_query *query, local_manifold_array *local_manifolds)
{
    if (pair->a->symmetry == SYMMETRY_SPHERICAL && pair->b->symmetry == SYMMETRY_SPHERICAL)
        return collide_spheres(pair, query, local_manifolds);
    solid_pair solids;
    float widest = query->margin + vec3_length(query->advance), limit = margin_along(query, query->axis);
    solid_pair_begin(&solids, pair, widest);
    solids.local.hint = query->hint;
    vec3 guess = mat3_apply_transposed(solids.axes, vec3_scale(query->axis, solids.sense));
    separating_axis axis = convex_axis(&solids.local, guess, limit);
    // The search may have stopped at another axis, along which b advances farther.
    if (axis.separation > limit && axis.separation <= margin_along(query, solid_pair_normal(&solids, axis.normal)))
        axis = convex_axis(&solids.local, axis.normal, widest);
    query->axis = solid_pair_normal(&solids, axis.normal);
    float margin = margin_along(query, query->axis);
    if (axis.separation > margin)
        return axis.separation;
    local_manifold *contact_manifold = array_add(local_manifolds);
    convex_manifold(&solids.local, &axis, margin, contact_manifold);
    contact_manifold->normal = solid_pair_normal(&solids, contact_manifold->normal);
    for (uint32_t i = 0; i < contact_manifold->count; i++)
        contact_manifold->points[i].position = solid_pair_point(&solids, contact_manifold->points[i].position);
    local_manifolds->count -= local_manifold_separation(contact_manifold) > margin;
    return axis.separation;
}

typedef struct {
    float margin, least;
    test_budget *budget;
    collide_scratch *scratch;
} parts_collision;

static void collide_part(void *context, const shape_pair *pair, vec3 shift)
{
    parts_collision *collision = context;
    local_manifold_array *local_manifolds = &collision->scratch->local_manifolds;
    uint32_t first = local_manifolds->count;
    float separation = collide_shapes(pair, collision->margin, collision->budget, collision->scratch);
    collision->least = minf(collision->least, separation);
    for (local_manifold *contact_manifold = local_manifolds->items + first; first < local_manifolds->count;
         first++, contact_manifold++)
        for (uint32_t i = 0; i < contact_manifold->count; i++)
            contact_manifold->points[i].position = vec3_add(contact_manifold->points[i].position, shift);
}

float collide_shapes(const shape_pair *pair, float margin, test_budget *budget, collide_scratch *scratch)
{
    if (has_parts(pair)) {
        // Looking farther than the margin gives a bound that is worth keeping.
        parts_collision collision = {margin, 2 * margin, budget, scratch};
        uint32_t first = scratch->local_manifolds.count;
        visit_parts(pair, 2 * margin, collide_part, &collision);
        merge_manifolds(pair, first, scratch);
        mend_seams(pair, &scratch->local_manifolds, first);
        return collision.least;
    }
    if (has_concave(pair))
        return concave_collide(pair, margin, budget, scratch);
    return collide_solids(pair, &(solid_query){.margin = margin}, &scratch->local_manifolds);
}

typedef struct {
    float least;
    collide_scratch *scratch;
} parts_distance;

static void measure_part(void *context, const shape_pair *pair, vec3 shift)
{
    (void)shift;
    parts_distance *distance = context;
    if (distance->least > 0)
        distance->least = minf(distance->least, shape_distance(pair, distance->least, distance->scratch));
}

float shape_distance(const shape_pair *pair, float limit, collide_scratch *scratch)
{
    if (has_parts(pair)) {
        parts_distance distance = {maxf(limit, FLT_MIN), scratch};
        visit_parts(pair, limit, measure_part, &distance);
        return distance.least;
    }
    if (has_concave(pair))
        return concave_distance(pair, limit, scratch);
    solid_pair solids;
    solid_pair_begin(&solids, pair, limit);
    return convex_axis(&solids.local, (vec3){0}, limit).separation;
}
