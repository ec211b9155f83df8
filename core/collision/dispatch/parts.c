// Collides compounds part by part. Pairs of boxes wait for each other, and go through the wide kernel together.
#include "base/work_meter.h"
#include "collision/dispatch/collide.h"
#include "collision/dispatch/compound.h"
#include "collision/dispatch/tuning.h"
#include "collision/mesh/concave.h"

typedef struct {
    ShapePair shapes;
    ConvexQuery query;
    Vec3 shift;
} WaitingPair;

typedef struct {
    BoxPair staged[BOX_PAIRS_A_BLOCK];
    WaitingPair waiting[BOX_PAIRS_A_BLOCK];
    uint32_t count;
    Vec3 shift; // from the whole's b to that of the pair which is being opened
    float margin, least;
    TestBudget *budget;
    CollideScratch *scratch;
} PartsCollision;

static void shift_manifolds(LocalManifoldArray *manifolds, uint32_t first, Vec3 shift)
{
    for (; first < manifolds->count; first++)
        for (uint32_t i = 0; i < manifolds->items[first].count; i++)
            manifolds->items[first].points[i].position = vec3_add(manifolds->items[first].points[i].position, shift);
}

static void collide_waiting(PartsCollision *collision)
{
    LocalManifoldArray *manifolds = &collision->scratch->local_manifolds;
    BoxContact found[BOX_PAIRS_A_BLOCK];
    bool is_wide = collision->count >= LEAST_WIDE_BOX_PAIRS;
    if (is_wide) {
        work_charge((uint64_t)WORK_AXIS * collision->count);
        collision->scratch->collide_boxes(collision->staged, found, collision->count);
    }
    for (uint32_t i = 0; i < collision->count; i++) {
        const WaitingPair *pair = &collision->waiting[i];
        uint32_t first = manifolds->count;
        ConvexQuery query = pair->query;
        query.boxes = is_wide ? &found[i] : NULL;
        collision->least = minf(collision->least, collide_convex(&pair->shapes, &query, manifolds));
        shift_manifolds(manifolds, first, pair->shift);
    }
    collision->count = 0;
}

static bool make_wait(PartsCollision *collision, const ShapePair *pair, Vec3 shift)
{
    if (!collision->scratch->collide_boxes || pair->a->category != CATEGORY_CONVEX ||
        pair->b->category != CATEGORY_CONVEX)
        return false;
    ConvexQuery query = convex_query_of(pair, collision->margin);
    if (!stage_box_pair(pair, &query, &collision->staged[collision->count]))
        return false;
    collision->waiting[collision->count++] = (WaitingPair){*pair, query, shift};
    if (collision->count == BOX_PAIRS_A_BLOCK)
        collide_waiting(collision);
    return true;
}

// The normal of the known contact that lies deepest in both parts' bounding spheres, or zero. From an axis, GJK follows
// two shapes that overlap; without one it fails, and EPA must run.
static Vec3 known_axis(const CollideScratch *scratch, const ShapePair *pair, Vec3 center_b)
{
    Vec3 axis = {0}, center_a = vec3_sub(center_b, narrow(pair->offset));
    float least = 1;
    for (const KnownContact *known = scratch->known; known < scratch->known + scratch->known_count; known++) {
        float share =
            maxf(vec3_length_squared(vec3_sub(known->position, center_a)) / (pair->a->radius * pair->a->radius),
                 vec3_length_squared(vec3_sub(known->position, center_b)) / (pair->b->radius * pair->b->radius));
        axis = share < least ? known->normal : axis;
        least = minf(share, least);
    }
    return axis;
}

static float collide_leaves(const PartsCollision *collision, const ShapePair *pair, Vec3 shift)
{
    if (pair->a->category != CATEGORY_CONVEX || pair->b->category != CATEGORY_CONVEX)
        return concave_collide(pair, collision->margin, collision->budget, collision->scratch);
    ConvexQuery query = convex_query_of(pair, collision->margin);
    query.axis = known_axis(collision->scratch, pair, shift);
    return collide_convex(pair, &query, &collision->scratch->local_manifolds);
}

static bool collide_part(void *context, const ShapePair *pair, Vec3 shift)
{
    PartsCollision *collision = context;
    Vec3 outer = collision->shift;
    shift = vec3_add(shift, outer);
    if (has_parts(pair)) {
        collision->shift = shift;
        float left_out = visit_parts(pair, collision->margin + pair_reach(pair), collide_part, collision);
        collision->least = minf(collision->least, left_out);
        collision->shift = outer;
    } else if (!make_wait(collision, pair, shift)) {
        uint32_t first = collision->scratch->local_manifolds.count;
        float separation = collide_leaves(collision, pair, shift);
        collision->least = minf(collision->least, separation);
        shift_manifolds(&collision->scratch->local_manifolds, first, shift);
    }
    return true;
}

float collide_parts(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch)
{
    assert(has_parts(pair));
    PartsCollision collision;
    collision.count = 0;
    collision.shift = (Vec3){0};
    collision.margin = margin;
    collision.least = FLT_MAX;
    collision.budget = budget;
    collision.scratch = scratch;
    uint32_t first = scratch->local_manifolds.count;
    collide_part(&collision, pair, (Vec3){0});
    collide_waiting(&collision);
    merge_manifolds(pair, first, scratch);
    merge_across_seams(pair, &scratch->local_manifolds, first);
    return collision.least;
}
