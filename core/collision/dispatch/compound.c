#include "collision/dispatch/compound.h"

#include "base/work_meter.h"
#include "collision/dispatch/tuning.h"

typedef struct {
    const ShapePair *whole;
    bool opens_a;
    PartVisitor *visit;
    void *context;
} CompoundVisit;

static bool visit_part(void *context, uint32_t index)
{
    const CompoundVisit *visit_state = context;
    work_charge(WORK_SHAPE);
    ShapePair pair = *visit_state->whole;
    const carom_shape *opened = visit_state->opens_a ? pair.a : pair.b;
    assert(index < opened->part_count);
    Vec3 shift = pair_enter_part(&pair, !visit_state->opens_a, opened->parts[index].shape, opened->parts[index].place);
    return visit_state->visit(visit_state->context, &pair, visit_state->opens_a ? (Vec3){0} : shift);
}

float visit_parts(const ShapePair *pair, float reach, PartVisitor *visit, void *context)
{
    assert(has_parts(pair));
    bool opens_a = pair->a->category == CATEGORY_COMPOUND &&
                   (pair->b->category != CATEGORY_COMPOUND || pair->a->radius >= pair->b->radius);
    const carom_shape *opened = opens_a ? pair->a : pair->b, *other = opens_a ? pair->b : pair->a;
    Quat frame = quat_inverse(opens_a ? pair->rotation_a : pair->rotation_b);
    Vec3 center = quat_rotate(frame, vec3_scale(narrow(pair->offset), opens_a ? 1 : -1));
    Aabb bounds = shape_bounds(other, quat_multiply(frame, opens_a ? pair->rotation_b : pair->rotation_a));
    bounds = (Aabb){vec3_add(bounds.low, center), vec3_add(bounds.high, center)};
    return box_tree_visit_near(&opened->part_tree, bounds, reach, visit_part,
                               &(CompoundVisit){pair, opens_a, visit, context});
}

static bool lies_flat(const LocalManifold *manifold, float tolerance)
{
    for (uint32_t i = 0; i < manifold->count; i++)
        if (fabsf(manifold->points[i].separation) > tolerance)
            return false;
    return true;
}

// Parts that rest on one plane share a manifold. Several would be redundant, and would pass the load back and forth.
static bool merge_coplanar(LocalManifold *kept, const LocalManifold *manifold, float tolerance)
{
    if (vec3_dot(kept->normal, manifold->normal) < COPLANAR_COSINE || !lies_flat(kept, tolerance) ||
        !lies_flat(manifold, tolerance))
        return false;
    assert(kept->count <= MAX_MANIFOLD_POINTS && manifold->count <= MAX_MANIFOLD_POINTS);
    ManifoldPoint points[2 * MAX_MANIFOLD_POINTS];
    memcpy(points, kept->points, kept->count * sizeof *points);
    memcpy(points + kept->count, manifold->points, manifold->count * sizeof *points);
    // The reduction starts from the deepest point. Among points of equal depth, a corner of the outline is the best
    // start.
    ManifoldPoint *deepest = points, *outermost = points, *end = points + kept->count + manifold->count;
    for (ManifoldPoint *point = points; point < end; point++)
        deepest = point->separation < deepest->separation ? point : deepest;
    float farthest = 0, depth = deepest->separation;
    for (ManifoldPoint *point = points; point < end; point++) {
        float distance = vec3_distance(point->position, deepest->position);
        outermost = distance > farthest ? point : outermost;
        farthest = maxf(distance, farthest);
    }
    if (outermost->separation < depth + LEVEL_DEPTH * tolerance)
        outermost->separation = depth - OUTERMOST_BIAS * tolerance;
    local_manifold_reduce(kept, points, kept->count + manifold->count);
    return true;
}

// A shape that is buried where two parts meet is pushed by each into the other. Both manifolds are replaced by ones
// that push it along the seam, away from the compound's centre.
static void push_out_along_seam(const ShapePair *pair, LocalManifold *one, LocalManifold *other, float depth)
{
    if (vec3_dot(one->normal, other->normal) > -SEAM_OPPOSED_COSINE ||
        maxf(local_manifold_separation(one), local_manifold_separation(other)) > -depth)
        return;
    Vec3 offset = narrow(pair->offset);
    offset = vec3_add_scaled(offset, one->normal, -vec3_dot(offset, one->normal));
    Vec3 out = vec3_length(offset) > SEAM_CENTRED * depth ? vec3_unit(offset) : vec3_perpendicular(one->normal);
    *one = (LocalManifold){out, 1, .points = {{.separation = local_manifold_separation(one)}}};
    *other = (LocalManifold){out, 1, .points = {{.separation = local_manifold_separation(other)}}};
}

void merge_across_seams(const ShapePair *pair, LocalManifoldArray *manifolds, uint32_t first)
{
    assert(first <= manifolds->count);
    float margin = minf(pair->a->margin, pair->b->margin);
    uint32_t kept = first;
    for (uint32_t i = first; i < manifolds->count; i++) {
        LocalManifold manifold = manifolds->items[i];
        bool merged = false;
        for (uint32_t earlier = first; earlier < kept && !merged; earlier++) {
            push_out_along_seam(pair, &manifolds->items[earlier], &manifold, SEAM_DEPTH_IN_MARGINS * margin);
            merged = merge_coplanar(&manifolds->items[earlier], &manifold, COPLANAR_IN_MARGINS * margin);
        }
        if (!merged)
            manifolds->items[kept++] = manifold;
    }
    manifolds->count = kept;
}
