#include "collision/dispatch/collide.h"

#include "base/work_meter.h"
#include "collision/convex/axis.h"
#include "collision/convex/local_pair.h"
#include "collision/convex/stand_in.h"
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

static Vec3 core_direction(const Convex *convex, Quat rotation)
{
    return convex->kind == CONVEX_POINT ? vec3_axis(1) : quat_rotate(rotation, vec3_axis(1));
}

bool are_rounded(const ShapePair *pair)
{
    return pair->a->solid.kind <= CONVEX_SEGMENT && pair->b->solid.kind <= CONVEX_SEGMENT && !is_vast(pair);
}

// In world axes, about b's centre. Two capsules that lie side by side have no one point.
static SeparatingAxis rounded_axis(const ShapePair *pair)
{
    work_charge(WORK_AXIS);
    const Convex *a = &pair->a->solid, *b = &pair->b->solid;
    Vec3 offset = narrow(pair->offset);
    if (a->kind == CONVEX_POINT && b->kind == CONVEX_POINT) {
        float distance = vec3_length(offset), separation = distance - a->radius - b->radius;
        Vec3 normal = distance > CONCENTRIC_DISTANCE ? vec3_scale(offset, 1 / distance) : (Vec3){1, 0, 0};
        return (SeparatingAxis){normal, separation, vec3_scale(normal, -b->radius - separation / 2), true};
    }
    Vec3 along_a = core_direction(a, pair->rotation_a), along_b = core_direction(b, pair->rotation_b);
    ConvexPair cores;
    cores.a = a;
    cores.b = b;
    cores.position = offset;
    SeparatingAxis axis = segments_axis(&cores, along_a, along_b);
    axis.point = vec3_sub(axis.point, offset);
    axis.has_point = a->kind != b->kind || fabsf(vec3_dot(along_a, along_b)) <= FLUSH_COSINE;
    return axis;
}

SeparatingAxis shapes_axis(const ShapePair *pair, Vec3 guess, float reach, float limit, SimplexCache *hint)
{
    assert(pair->a->category == CATEGORY_CONVEX && pair->b->category == CATEGORY_CONVEX);
    if (are_rounded(pair))
        return rounded_axis(pair);
    LocalPair local_pair;
    local_pair_begin(&local_pair, pair, reach);
    local_pair.local.hint = hint;
    SeparatingAxis axis = convex_axis(
        &local_pair.local, mat3_apply_transposed(local_pair.axes, vec3_scale(guess, local_pair.sense)), limit);
    return (SeparatingAxis){local_pair_normal(&local_pair, axis.normal), .separation = axis.separation};
}

bool stage_box_pair(const ShapePair *pair, const ConvexQuery *query, BoxPair *staged)
{
    const Convex *a = &pair->a->solid, *b = &pair->b->solid;
    if (a->kind != CONVEX_BOX || b->kind != CONVEX_BOX || is_vast(pair))
        return false;
    *staged = (BoxPair){pair->rotation_a, pair->rotation_b,       narrow(pair->offset), query->margin,
                        query->advance,   minf(a->size, b->size), .half_a = a->half,    .half_b = b->half};
    return true;
}

float collide_convex(const ShapePair *pair, ConvexQuery *query, LocalManifoldArray *manifolds)
{
    assert(pair->a->category == CATEGORY_CONVEX && pair->b->category == CATEGORY_CONVEX);
    if (query->boxes && query->boxes->count >= 0) {
        query->axis = query->boxes->axis;
        if (query->boxes->count > 0) {
            LocalManifold *manifold = array_add(manifolds);
            manifold->normal = query->boxes->normal;
            manifold->count = (uint32_t)query->boxes->count;
            memcpy(manifold->points, query->boxes->points, sizeof manifold->points);
        }
        return query->boxes->separation;
    }
    if (are_rounded(pair)) {
        SeparatingAxis axis = rounded_axis(pair);
        query->axis = axis.normal;
        if (axis.separation > margin_along(query, axis.normal))
            return axis.separation;
        if (axis.has_point) {
            LocalManifold *manifold = array_add(manifolds);
            manifold->normal = axis.normal;
            manifold->count = 1;
            manifold->points[0] = (ManifoldPoint){axis.point, axis.separation};
            return axis.separation;
        }
    }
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

float collide_shapes(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch)
{
    assert(!budget || budget->spent <= budget->allowed);
    if (has_parts(pair))
        return collide_parts(pair, margin, budget, scratch);
    if (has_concave(pair))
        return concave_collide(pair, margin, budget, scratch);
    ConvexQuery query = convex_query_of(pair, margin);
    return collide_convex(pair, &query, &scratch->local_manifolds);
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
    return shapes_axis(pair, (Vec3){0}, limit, limit, NULL).separation;
}
