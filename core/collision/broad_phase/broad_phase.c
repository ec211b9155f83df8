#include "collision/broad_phase/broad_phase.h"

#include "collision/broad_phase/tuning.h"
#include "math/four_vectors.h"

static BoxTree *tree_of(BroadPhase *broad_phase, const BodySet *bodies, uint32_t body)
{
    assert(body_id(bodies, body));
    if (body_has(bodies, body, BODY_DYNAMIC))
        return &broad_phase->trees[bitset_has(&bodies->awake, body) ? TREE_AWAKE : TREE_ASLEEP];
    return &broad_phase->trees[body_has(bodies, body, BODY_KINEMATIC) ? TREE_KINEMATIC : TREE_STATIC];
}

void broad_phase_add(BroadPhase *broad_phase, const BodySet *bodies, uint32_t body)
{
    box_tree_insert(tree_of(broad_phase, bodies, body), body, bodies->adjacency.items[body].box);
}

void broad_phase_remove(BroadPhase *broad_phase, const BodySet *bodies, uint32_t body)
{
    box_tree_remove(tree_of(broad_phase, bodies, body), body);
}

void broad_phase_move(BroadPhase *broad_phase, BodySet *bodies, uint32_t body)
{
    box_tree_move(tree_of(broad_phase, bodies, body), body, bodies->adjacency.items[body].box);
    bitset_add(&bodies->unpaired, body);
}

void broad_phase_refresh(BroadPhase *broad_phase, const BodySet *bodies, uint32_t body)
{
    BoxTree *home = body < bodies->traits.count && body_id(bodies, body) ? tree_of(broad_phase, bodies, body) : NULL;
    for (BoxTree *tree = broad_phase->trees; tree < broad_phase->trees + TREES; tree++)
        if (tree != home && box_tree_has(tree, body))
            box_tree_remove(tree, body);
    if (!home)
        return;
    Aabb box = bodies->adjacency.items[body].box;
    if (!box_tree_has(home, body))
        box_tree_insert(home, body, box);
    else if (!aabb_equal(box, box_tree_box(home, body)))
        box_tree_move(home, body, box);
}

void broad_phase_free(BroadPhase *broad_phase)
{
    for (int tree = 0; tree < TREES; tree++)
        box_tree_free(&broad_phase->trees[tree]);
    array_free(&broad_phase->unpaired);
    array_free(&broad_phase->overcrowded);
    array_free(&broad_phase->deferred_order);
    for (PairFinder *finder = broad_phase->finders; finder < broad_phase->finders + MAX_WORKERS; finder++) {
        array_free(&finder->near);
        array_free(&finder->pairs);
        array_free(&finder->deferred);
    }
}

void broad_phase_collect(const BroadPhase *broad_phase, Aabb box, IndexArray *found)
{
    found->count = 0;
    for (int tree = 0; tree < TREES; tree++)
        if (broad_phase->trees[tree].leaf_count)
            box_tree_collect(&broad_phase->trees[tree], box, found);
}

typedef struct {
    IndexArray *found;
    uint32_t limit;
} LimitedQuery;

static bool append_within_limit(void *context, uint32_t body)
{
    const LimitedQuery *query = context;
    array_push(query->found, body);
    return query->found->count <= query->limit;
}

bool broad_phase_collect_some(const BroadPhase *broad_phase, Aabb box, BroadPhaseTree first, BroadPhaseTree last,
                              uint32_t limit, IndexArray *found)
{
    assert(first <= last && last < TREES);
    found->count = 0;
    for (BroadPhaseTree tree = first; tree <= last && found->count <= limit; tree++)
        if (broad_phase->trees[tree].leaf_count)
            box_tree_visit(&broad_phase->trees[tree], box, append_within_limit, &(LimitedQuery){found, limit});
    return found->count <= limit;
}

Aabb box_in_world(Dvec3 center, Aabb local)
{
    Vec3 middle = narrow(center), rounding = vec3_scale(vec3_abs(middle), 2 * FLT_EPSILON);
    return (Aabb){vec3_add(middle, vec3_sub(local.low, rounding)), vec3_add(middle, vec3_add(local.high, rounding))};
}

// A box with its axes in lanes.
typedef struct {
    Float4 low, high;
} Box4;

static inline Box4 stretched(Box4 box, Float4 by)
{
    return (Box4){box.low + float4_min(by, (Float4){0}), box.high + float4_max(by, (Float4){0})};
}

static inline float edge_sum(Box4 box)
{
    Float4 size = box.high - box.low;
    return size[0] + size[1] + size[2];
}

// The box that the shape swept in the last tick, and will sweep in the next if nothing disturbs it.
static inline Box4 needed_box(const BodySet *bodies, uint32_t body)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    const BodyTravel *travel = &bodies->travels.items[body];
    const BodyTraits *traits = &bodies->traits.items[body];
    Aabb bounds = shape_bounds(body_shape(bodies, body), motion->rotation);
    float turning = maxf(travel->angular_moved, travel->angular_ahead);
    Box4 now = {float4_max(float4_of(bounds.low) - turning, float4_splat(-traits->radius)),
                float4_min(float4_of(bounds.high) + turning, float4_splat(traits->radius))};
    Box4 past = stretched(now, -float4_of(travel->moved)), ahead = stretched(now, float4_of(travel->ahead));
    Float4 middle = float4_of(narrow(motion->center)), rounding = float4_abs(middle) * (2 * FLT_EPSILON);
    return (Box4){middle + (float4_min(past.low, ahead.low) - traits->margin / 2 - rounding),
                  middle + (float4_max(past.high, ahead.high) + traits->margin / 2 + rounding)};
}

bool fit_box(BodySet *bodies, uint32_t body)
{
    assert(body_id(bodies, body));
    const BodyTraits *traits = &bodies->traits.items[body];
    Aabb *box = &bodies->adjacency.items[body].box;
    Box4 needed = needed_box(bodies, body), held = {float4_of(box->low), float4_of(box->high)};
    float clearance = traits->flags & (BODY_DYNAMIC | BODY_KINEMATIC) ? traits->margin : 0;
    Float4 lead = float4_of(bodies->travels.items[body].ahead) * FAT_BOX_LEAD;
    Box4 fat = stretched((Box4){needed.low - clearance, needed.high + clearance},
                         float4_clamp(lead, -traits->radius, traits->radius));
    const uint32_t three_axes = 7;
    bool contains = (mask4_bits((held.low <= needed.low) & (held.high >= needed.high)) & three_axes) == three_axes;
    if (contains && edge_sum(held) <= edge_sum(fat) + traits->radius)
        return false;
    *box = (Aabb){vec3_of(fat.low), vec3_of(fat.high)};
    return true;
}
