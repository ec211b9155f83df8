// Walking two trees, or one against itself, down to pairs of features.
#include "soft/contact/pairs.h"
#include "soft/contact/segment_pairs.h"
#include "soft/contact/tuning.h"

_Static_assert(CLUSTER_FEATURES <= 32, "a leaf's features must fit in a mask");

typedef struct {
    SoftBody *a, *b;
    PairKind kind;
    PairVisitor *visit;
    void *context;
    Float4 below, above; // added to b's lower and upper bounds, these move them to a's origin and pad them
    float pad;
    int64_t tests_left;
    bool refused; // by the visitor
} PairSearch;

static bool boxes_meet(const MovingBox *a, const MovingBox *b)
{
    Mask4 before = (a->high[0] < b->low[0]) & (a->high[1] < b->low[1]);
    Mask4 after = (b->high[0] < a->low[0]) & (b->high[1] < a->low[1]);
    return !mask4_bits(before | after);
}

// Moves a box of one body to the other's origin, and pads it for both.
static MovingBox seen_by_other(const PairSearch *search, bool second, MovingBox box)
{
    Float4 below = second ? search->below : -search->above, above = second ? search->above : -search->below;
    return (MovingBox){{box.low[0] + below, box.low[1] + below}, {box.high[0] + above, box.high[1] + above}};
}

static const SweepNode *node_of(SoftBody *body, uint32_t index)
{
    assert(index < body->sweep.nodes.count);
    const SweepNode *node = &body->sweep.nodes.items[index];
    return node->fitted ? node : sweep_fit_lazily(body, index);
}

static inline bool share_point(const uint32_t *a, uint32_t a_count, const uint32_t *b, uint32_t b_count)
{
    bool shared = false;
    for (uint32_t i = 0; i < a_count && (a_count < 3 || !shared); i++)
        for (uint32_t j = 0; j < b_count; j++)
            shared |= a[i] == b[j];
    return shared;
}

// Whether all the normals of two nodes lie within a cone about their mean, whose half-angle has about this cosine.
static inline bool normals_within_cone(const SweepNode *a, const SweepNode *b, float cosine)
{
    Float4 least = float4_min(a->least_normal, b->least_normal);
    Float4 greatest = float4_max(a->greatest_normal, b->greatest_normal);
    Float4 axis = least + greatest, squares = axis * axis, lean = float4_min(least * axis, greatest * axis);
    return lean[0] + lean[1] + lean[2] > cosine * (squares[0] + squares[1] + squares[2]) / 2;
}

// A small connected patch whose normals all lie in one hemisphere cannot cross itself (Volino and Magnenat-Thalmann
// 1994). A patch of more than two leaves must also not be about to fold shut.
static inline bool form_smooth_patch(const SoftBody *body, uint32_t first, uint32_t second)
{
    const FeatureTree *tree = &body->model->tree;
    const FeatureNode *p = &tree->nodes.items[first], *q = &tree->nodes.items[second];
    const SweepNode *a = &body->sweep.nodes.items[first], *b = &body->sweep.nodes.items[second];
    bool leaves = !p->right && !q->right;
    if (body->model->kind == SOFT_CLOTH)
        return aabb_overlaps(p->rest, q->rest) &&
               2 * vec3_largest(aabb_half(aabb_union(p->rest, q->rest))) <= MAX_SMOOTH_PATCH &&
               normals_within_cone(a, b, leaves ? 0 : OPEN_FOLD_COSINE);
    return leaves && tree->faces.count && normals_within_cone(a, b, 0) &&
           share_point(tree->points.items + p->points.first, p->points.count, tree->points.items + q->points.first,
                       q->points.count);
}

typedef struct {
    SoftBody *body;
    const FeatureNode *leaf;
    bool second;
} LeafSide;

// Gives each point of a leaf an outcode: a bit for each side of the other leaf's box and slab that it stays beyond. A
// feature whose points share a bit cannot touch that leaf. Returns false if all the points share one.
static bool mark_sides(const PairSearch *search, const LeafSide *side, const SweepNode *other)
{
    MovingBox box = seen_by_other(search, !side->second, other->box);
    Float4 shift = (search->below + search->above) * (side->second ? -0.5f : 0.5f), facing = other->facing;
    Float4 slab = other->slab + heights(&(MovingPoint){{shift, shift}}, facing) - search->pad;
    const MovingPoint *places = side->body->sweep.points.items;
    const uint32_t *points = side->body->model->tree.points.items + side->leaf->points.first;
    uint8_t *sides = side->body->sweep.sides.items + side->second;
    uint32_t shared = UINT8_MAX;
    for (uint32_t i = 0, count = side->leaf->points.count; i < count; i++) {
        const MovingPoint *point = &places[points[i]];
        uint32_t beyond = mask4_bits(heights(point, facing) < slab);
        beyond &= beyond >> 1;
        uint32_t bits = mask4_bits((point->at[0] < box.low[0]) & (point->at[1] < box.low[1])) | (beyond & 1) << 3 |
                        mask4_bits((point->at[0] > box.high[0]) & (point->at[1] > box.high[1])) << 4 |
                        (beyond & 4) << 5;
        sides[2 * (size_t)points[i]] = (uint8_t)bits;
        shared &= bits;
    }
    return !shared;
}

static inline uint32_t shortlist_features(const LeafSide *side, uint32_t size, SoftFeature *features)
{
    assert(size >= 1 && size <= 3);
    assert(maxu(side->leaf->own_count, maxu(side->leaf->edges.count, side->leaf->faces.count)) <= CLUSTER_FEATURES);
    const FeatureTree *tree = &side->body->model->tree;
    const FeatureNode *leaf = side->leaf;
    const uint8_t *sides = side->body->sweep.sides.items + side->second;
    uint32_t count = size == 1 ? leaf->own_count : size == 2 ? leaf->edges.count : leaf->faces.count, kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = size == 1 ? tree->points.items[leaf->points.first + i] : 0;
        SoftFeature feature = size == 1   ? (SoftFeature){1, {point, point, point}}
                              : size == 2 ? tree->edges.items[leaf->edges.first + i]
                                          : tree->faces.items[leaf->faces.first + i];
        features[kept] = feature;
        kept += !(sides[2 * feature.points[0]] & sides[2 * feature.points[1]] &
                  (size == 3 ? sides[2 * feature.points[2]] : 0xff));
    }
    return kept;
}

// The dot products of four vectors with one.
static inline Float4 dot_four(const Float4 vectors[4], Float4 axis)
{
    Float4 a = vectors[0] * axis, b = vectors[1] * axis, c = vectors[2] * axis, d = vectors[3] * axis;
    Float4 ab = (Float4){a[0], b[0], a[1], b[1]} + (Float4){a[2], b[2], a[3], b[3]};
    Float4 cd = (Float4){c[0], d[0], c[1], d[1]} + (Float4){c[2], d[2], c[3], d[3]};
    return (Float4){ab[0], ab[1], cd[0], cd[1]} + (Float4){ab[2], ab[3], cd[2], cd[3]};
}

// A separating-axis test of a point and a face, or of two edges, along the line between their middles, at both times.
static inline bool stay_apart(const PairSearch *search, const LeafSide *one, const SoftFeature *a,
                              const LeafSide *other, const SoftFeature *b)
{
    const MovingPoint *p = one->body->sweep.points.items, *q = other->body->sweep.points.items;
    Float4 shift = (search->below + search->above) * (one->second ? -0.5f : 0.5f), gaps[2][4];
    const uint32_t ends[4] = {b->points[0], b->points[1], b->points[a->count == 1 ? 2 : 0], b->points[1]};
    for (int end = 0; end < 2; end++)
        for (int k = 0; k < 4; k++)
            gaps[end][k] = q[ends[k]].at[end] - p[a->points[k / 2]].at[end] + shift;
    Float4 axis = gaps[0][0] + gaps[0][1] + gaps[0][2] + gaps[0][3], squares = axis * axis;
    Float4 least = float4_min(dot_four(gaps[0], axis), dot_four(gaps[1], axis));
    return mask4_bits(least > search->pad * sqrtf(squares[0] + squares[1] + squares[2])) == 15;
}

static inline __attribute__((always_inline)) void
pair_features(PairSearch *search, const LeafSide *one, uint32_t one_size, const LeafSide *other, uint32_t other_size)
{
    SoftFeature first[CLUSTER_FEATURES], second[CLUSTER_FEATURES];
    MovingBox boxes[CLUSTER_FEATURES];
    uint32_t first_count = other_size < 3 || other->leaf->faces.count ? shortlist_features(one, one_size, first) : 0;
    uint32_t second_count = first_count ? shortlist_features(other, other_size, second) : 0;
    for (uint32_t j = 0; j < second_count; j++)
        boxes[j] = feature_box(&other->body->sweep, second[j].points, other_size);
    bool self = search->a == search->b, twice = self && one->leaf == other->leaf && one_size == other_size;
    for (uint32_t i = 0; second_count && i < first_count; i++) {
        MovingBox box = seen_by_other(search, one->second, feature_box(&one->body->sweep, first[i].points, one_size));
        uint32_t overlaps = 0;
        for (uint32_t j = twice ? i + 1 : 0; j < second_count; j++)
            overlaps |= (uint32_t)boxes_meet(&box, &boxes[j]) << j;
        for (; overlaps; overlaps &= overlaps - 1) {
            const SoftFeature *a = &first[i], *b = &second[__builtin_ctz(overlaps)];
            search->tests_left--;
            if (one_size < 3 && ((self && share_point(a->points, one_size, b->points, other_size)) ||
                                 stay_apart(search, one, a, other, b)))
                continue;
            search->tests_left -= FEATURE_TEST_COST;
            search->refused |= !search->visit(search->context, &(FeaturePair){one->body, other->body, *a, *b});
        }
    }
}

static void pair_segments(PairSearch *search, uint32_t first, uint32_t second)
{
    SoftBody *a = search->a, *b = search->b;
    IndexRun of_a = a->model->tree.nodes.items[first].edges, of_b = b->model->tree.nodes.items[second].edges;
    // Bit 4 i + j stands for two segments. Within one leaf, only those with i < j are wanted.
    const uint32_t first_of_each_row = 0x1111, above_diagonal = 0x08ce;
    uint32_t wanted = ((1U << of_b.count) - 1) * first_of_each_row & ((1U << 4 * of_a.count) - 1);
    if (a == b && first == second)
        wanted &= above_diagonal;
    uint32_t near = segments_may_touch(&a->sweep.segments.items[first], &b->sweep.segments.items[second],
                                       vec3_of((search->below + search->above) / 2), search->pad, wanted);
    for (; near; near &= near - 1) {
        const SoftFeature *one = &a->model->tree.edges.items[of_a.first + __builtin_ctz(near) / 4],
                          *other = &b->model->tree.edges.items[of_b.first + __builtin_ctz(near) % 4];
        if (a == b && share_point(one->points, 2, other->points, 2))
            continue;
        search->tests_left -= FEATURE_TEST_COST;
        search->refused |= !search->visit(search->context, &(FeaturePair){a, b, *one, *other});
    }
}

static void pair_leaves(PairSearch *search, uint32_t first, uint32_t second)
{
    assert(!search->a->model->tree.nodes.items[first].right && !search->b->model->tree.nodes.items[second].right);
    SoftBody *a = search->a, *b = search->b;
    search->tests_left -= FEATURE_TEST_COST;
    if (a->sweep.segments.count && b->sweep.segments.count) {
        if (search->kind == PAIRS_THAT_TOUCH)
            pair_segments(search, first, second);
        return;
    }
    LeafSide one = {a, &a->model->tree.nodes.items[first], false},
             other = {b, &b->model->tree.nodes.items[second], true};
    if (!mark_sides(search, &one, &b->sweep.nodes.items[second]) ||
        !mark_sides(search, &other, &a->sweep.nodes.items[first]))
        return;
    if (search->kind == PAIRS_THAT_CROSS) {
        pair_features(search, &one, 3, &other, 3);
        return;
    }
    pair_features(search, &one, 1, &other, 3);
    if (a != b || first != second)
        pair_features(search, &other, 1, &one, 3);
    // Two solids test no edges. Their points are dense enough, and once two edges have crossed nothing says which way
    // is out.
    if (!soft_is_solid(a->model) || !soft_is_solid(b->model))
        pair_features(search, &one, 2, &other, 2);
}

static void pair_nodes(PairSearch *search, uint32_t first, uint32_t second)
{
    if (search->refused || search->tests_left < 0)
        return;
    search->tests_left--;
    const SweepNode *a = node_of(search->a, first), *b = node_of(search->b, second);
    MovingBox b_box = seen_by_other(search, true, b->box);
    if (!boxes_meet(&a->box, &b_box) || !(a->changed || b->changed))
        return;
    if (search->a == search->b && form_smooth_patch(search->a, first, second))
        return;
    const FeatureNode *p = &search->a->model->tree.nodes.items[first], *q = &search->b->model->tree.nodes.items[second];
    // Parts of a solid that are within a cell or two of each other move together.
    if (search->a == search->b && soft_is_solid(search->a->model) &&
        vec3_largest(aabb_half(aabb_union(p->rest, q->rest))) < search->a->model->spacing)
        return;
    if (p->right && (!q->right || p->points.count >= q->points.count)) {
        pair_nodes(search, first + 1, second);
        pair_nodes(search, p->right, second);
    } else if (q->right) {
        pair_nodes(search, first, second + 1);
        pair_nodes(search, first, q->right);
    } else {
        pair_leaves(search, first, second);
    }
}

static void pair_within(PairSearch *search, uint32_t index)
{
    assert(search->a == search->b);
    uint32_t right = search->a->model->tree.nodes.items[index].right;
    if (!right) {
        pair_nodes(search, index, index);
    } else if (search->a->sweep.nodes.items[index].changed && !form_smooth_patch(search->a, index, index)) {
        pair_nodes(search, index + 1, right);
        pair_within(search, index + 1);
        pair_within(search, right);
    }
}

bool sweep_pairs(SoftBody *a, SoftBody *b, PairKind kind, PairVisitor *visit, void *context)
{
    assert(a->sweep.nodes.count == a->model->tree.nodes.count && b->sweep.nodes.count == b->model->tree.nodes.count);
    assert(!is_paused(a) && !is_paused(b));
    if (a->over_budget || b->over_budget)
        return false;
    Vec3 offset = narrow(dvec3_sub(b->sweep.origin, a->sweep.origin));
    Float4 shift = {offset.x, offset.y, offset.z, 0};
    float pad = a->sweep.pad + b->sweep.pad;
    int64_t budget = (int64_t)budget_joint(&a->budget.pair_tests, &b->budget.pair_tests);
    PairSearch search = {a, b, kind, visit, context, shift - pad, shift + pad, pad, budget, false};
    if (a == b)
        pair_within(&search, 0);
    else
        pair_nodes(&search, 0, 0);
    uint64_t tests = (uint64_t)(budget - search.tests_left);
    budget_spend(&a->budget.pair_tests, &b->budget.pair_tests, tests);
    a->work.pair_tests += tests;
    a->over_budget = b->over_budget = search.refused || search.tests_left < 0;
    return !a->over_budget;
}
