#include "collision/dispatch/compound.h"

#include "base/work_meter.h"

typedef struct {
    const ShapePair *whole;
    bool opens_a;
    PartVisitor *visit;
    void *context;
} Unfolding;

static bool visit_part(void *context, uint32_t index)
{
    const Unfolding *open = context;
    work_charge(WORK_SHAPE);
    ShapePair pair = *open->whole;
    const carom_shape **shape = open->opens_a ? &pair.a : &pair.b;
    Quat *rotation = open->opens_a ? &pair.rotation_a : &pair.rotation_b;
    const ShapePart *part = &(*shape)->parts[index];
    Vec3 shift = quat_rotate(*rotation, part->place.position);
    *shape = part->shape;
    *rotation = quat_multiply(*rotation, part->place.rotation);
    pair.offset = dvec3_add_scaled(pair.offset, widen(shift), open->opens_a ? -1 : 1);
    return open->visit(open->context, &pair, open->opens_a ? (Vec3){0} : shift);
}

void visit_parts(const ShapePair *pair, float reach, PartVisitor *visit, void *context)
{
    bool opens_a = pair->a->category == CATEGORY_COMPOUND &&
                   (pair->b->category != CATEGORY_COMPOUND || pair->a->radius >= pair->b->radius);
    const carom_shape *opened = opens_a ? pair->a : pair->b, *other = opens_a ? pair->b : pair->a;
    Quat frame = quat_inverse(opens_a ? pair->rotation_a : pair->rotation_b);
    Vec3 center = quat_rotate(frame, vec3_scale(narrow(pair->offset), opens_a ? 1 : -1));
    Aabb bounds = shape_bounds(other, quat_multiply(frame, opens_a ? pair->rotation_b : pair->rotation_a));
    bounds = aabb_inflate((Aabb){vec3_add(bounds.low, center), vec3_add(bounds.high, center)}, reach);
    box_tree_visit(&opened->part_tree, bounds, visit_part, &(Unfolding){pair, opens_a, visit, context});
}

static bool lies_flat(const LocalManifold *contact_manifold, float tolerance)
{
    for (uint32_t i = 0; i < contact_manifold->count; i++)
        if (fabsf(contact_manifold->points[i].separation) > tolerance)
            return false;
    return true;
}

// Parts that rest on one plane share a patch, which is steadier than several that fight over the load.
static bool merge_flush(LocalManifold *kept, const LocalManifold *contact_manifold, float tolerance)
{
    if (vec3_dot(kept->normal, contact_manifold->normal) < 0.99999f || !lies_flat(kept, tolerance) ||
        !lies_flat(contact_manifold, tolerance))
        return false;
    ManifoldPoint points[2 * MAX_MANIFOLD_POINTS];
    memcpy(points, kept->points, kept->count * sizeof *points);
    memcpy(points + kept->count, contact_manifold->points, contact_manifold->count * sizeof *points);
    // The reduction starts from the deepest point, and among equals that had better be a corner of the outline.
    ManifoldPoint *deepest = points, *outermost = points, *end = points + kept->count + contact_manifold->count;
    for (ManifoldPoint *point = points; point < end; point++)
        deepest = point->separation < deepest->separation ? point : deepest;
    float farthest = 0, depth = deepest->separation;
    for (ManifoldPoint *point = points; point < end; point++) {
        float distance = vec3_distance(point->position, deepest->position);
        outermost = distance > farthest ? point : outermost;
        farthest = maxf(distance, farthest);
    }
    if (outermost->separation < depth + 0.01f * tolerance)
        outermost->separation = depth - 1e-3f * tolerance;
    local_manifold_reduce(kept, points, kept->count + contact_manifold->count);
    return true;
}

// A shape that is buried where two parts meet is pushed by each into the other. It must leave along their seam.
static void free_from_seam(const ShapePair *pair, LocalManifold *one, LocalManifold *other, float depth)
{
    if (vec3_dot(one->normal, other->normal) > -0.9f ||
        maxf(local_manifold_separation(one), local_manifold_separation(other)) > -depth)
        return;
    Vec3 offset = narrow(pair->offset);
    offset = vec3_add_scaled(offset, one->normal, -vec3_dot(offset, one->normal));
    Vec3 out = vec3_length(offset) > 0.1f * depth ? vec3_unit(offset) : vec3_perpendicular(one->normal);
    *one = (LocalManifold){out, 1, {{.separation = local_manifold_separation(one)}}};
    *other = (LocalManifold){out, 1, {{.separation = local_manifold_separation(other)}}};
}

void mend_seams(const ShapePair *pair, LocalManifoldArray *local_manifolds, uint32_t first)
{
    float margin = minf(pair->a->margin, pair->b->margin);
    uint32_t kept = first;
    for (uint32_t i = first; i < local_manifolds->count; i++) {
        LocalManifold contact_manifold = local_manifolds->items[i];
        bool merged = false;
        for (uint32_t earlier = first; earlier < kept && !merged; earlier++) {
            free_from_seam(pair, &local_manifolds->items[earlier], &contact_manifold, 2 * margin);
            merged = merge_flush(&local_manifolds->items[earlier], &contact_manifold, 0.1f * margin);
        }
        if (!merged)
            local_manifolds->items[kept++] = contact_manifold;
    }
    local_manifolds->count = kept;
}
