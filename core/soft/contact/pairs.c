// Walking two trees, or one against itself, down to pairs of features.
#include "soft/body.h"

enum { WORK_PER_POINT = 400, SPARE_WORK = 100000 }; // pairs of leaves and of features, before a search gives up

typedef struct {
    soft_body *a, *b;
    pair_kind kind;
    pair_visitor *visit;
    void *context;
    float4 below, above; // what takes b's boxes to a's origin, and pads them for both
    int64_t work_left;
} pair_search;

static bool boxes_meet(const moving_box *a, const moving_box *b)
{
    mask4 before = (a->high[0] < b->low[0]) & (a->high[1] < b->low[1]);
    mask4 after = (b->high[0] < a->low[0]) & (b->high[1] < a->low[1]);
    return !mask4_bits(before | after);
}

static moving_box padded(const pair_search *search, moving_box box)
{
    return (moving_box){{box.low[0] + search->below, box.low[1] + search->below},
                        {box.high[0] + search->above, box.high[1] + search->above}};
}

static const sweep_node *node_of(soft_body *body, uint32_t index)
{
    const sweep_node *node = &body->sweep.nodes.items[index];
    return node->fitted ? node : sweep_fit_lazily(body, index);
}

static bool share_point(const uint32_t *a, uint32_t a_count, const uint32_t *b, uint32_t b_count)
{
    bool shared = false;
    for (uint32_t i = 0; i < a_count && !shared; i++)
        for (uint32_t j = 0; j < b_count; j++)
            shared |= a[i] == b[j];
    return shared;
}

// A small connected patch whose normals all lean one way cannot cross itself (Volino and Magnenat-Thalmann 1994).
static bool form_smooth_patch(const soft_body *body, uint32_t first, uint32_t second)
{
    const feature_tree *tree = &body->model->tree;
    if (!tree->faces.count)
        return false;
    const sweep_node *a = &body->sweep.nodes.items[first], *b = &body->sweep.nodes.items[second];
    float4 least = float4_min(a->least_normal, b->least_normal);
    float4 greatest = float4_max(a->greatest_normal, b->greatest_normal);
    float4 axis = least + greatest, lean = float4_min(least * axis, greatest * axis);
    index_run p = tree->nodes.items[first].points, q = tree->nodes.items[second].points;
    return lean[0] + lean[1] + lean[2] > 0 &&
           share_point(tree->points.items + p.first, p.count, tree->points.items + q.first, q.count);
}

// Those of a leaf's features of one size that reach the other leaf.
typedef struct {
    uint32_t count;
    soft_feature parts[CLUSTER_FEATURES];
    moving_box boxes[CLUSTER_FEATURES];
} shortlist;

typedef struct {
    soft_body *body;
    const feature_node *leaf;
    const moving_box *other;
    bool second;
} leaf_side;

static inline void list_features(const pair_search *search, const leaf_side *side, uint32_t size, shortlist *list)
{
    const feature_tree *tree = &side->body->model->tree;
    const feature_node *leaf = side->leaf;
    uint32_t count = size == 1 ? leaf->own_count : size == 2 ? leaf->edges.count : leaf->faces.count, kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = size == 1 ? tree->points.items[leaf->points.first + i] : 0;
        list->parts[kept] = size == 1   ? (soft_feature){1, {point, point, point}}
                            : size == 2 ? tree->edges.items[leaf->edges.first + i]
                                        : tree->faces.items[leaf->faces.first + i];
        moving_box box = feature_box(&side->body->sweep, list->parts[kept].points, size);
        list->boxes[kept] = side->second ? padded(search, box) : box;
        kept += boxes_meet(&list->boxes[kept], side->other);
    }
    list->count = kept;
}

static inline void pair_features(pair_search *search, const leaf_side *one, uint32_t one_size, const leaf_side *other,
                                 uint32_t other_size)
{
    shortlist first, second;
    if (other_size == 3 && !other->leaf->faces.count)
        return;
    list_features(search, one, one_size, &first);
    if (!first.count)
        return;
    list_features(search, other, other_size, &second);
    bool self = search->a == search->b, twice = self && one->leaf == other->leaf && one_size == other_size;
    for (uint32_t i = 0; i < first.count; i++) {
        uint32_t meeting = 0;
        for (uint32_t j = twice ? i + 1 : 0; j < second.count; j++)
            meeting |= (uint32_t)boxes_meet(&first.boxes[i], &second.boxes[j]) << j;
        for (; meeting; meeting &= meeting - 1) {
            const soft_feature *a = &first.parts[i], *b = &second.parts[__builtin_ctz(meeting)];
            if (self && one_size < 3 && share_point(a->points, one_size, b->points, other_size))
                continue;
            search->work_left--;
            search->visit(search->context, &(feature_pair){one->body, other->body, *a, *b});
        }
    }
}

static void pair_leaves(pair_search *search, uint32_t first, uint32_t second)
{
    soft_body *a = search->a, *b = search->b;
    if (a == b && form_smooth_patch(a, first, second))
        return;
    search->work_left--;
    moving_box b_box = padded(search, b->sweep.nodes.items[second].box);
    leaf_side one = {a, &a->model->tree.nodes.items[first], &b_box, false};
    leaf_side other = {b, &b->model->tree.nodes.items[second], &a->sweep.nodes.items[first].box, true};
    if (search->kind == PAIRS_THAT_CROSS) {
        pair_features(search, &one, 3, &other, 3);
        return;
    }
    pair_features(search, &one, 1, &other, 3);
    if (a != b || first != second)
        pair_features(search, &other, 1, &one, 3);
    // Solids have points enough, and once their edges have crossed nothing tells which way to part them.
    if (!soft_is_solid(a->model) || !soft_is_solid(b->model))
        pair_features(search, &one, 2, &other, 2);
}

static void pair_nodes(pair_search *search, uint32_t first, uint32_t second)
{
    const sweep_node *a = node_of(search->a, first), *b = node_of(search->b, second);
    moving_box b_box = padded(search, b->box);
    if (!boxes_meet(&a->box, &b_box) || !(a->changed || b->changed) || search->work_left < 0)
        return;
    const feature_node *p = &search->a->model->tree.nodes.items[first],
                       *q = &search->b->model->tree.nodes.items[second];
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

bool sweep_pairs(soft_body *a, soft_body *b, pair_kind kind, pair_visitor *visit, void *context)
{
    vec3 offset = narrow(dvec3_sub(b->sweep.origin, a->sweep.origin));
    float4 shift = {offset.x, offset.y, offset.z, 0};
    float pad = a->sweep.pad + b->sweep.pad;
    int64_t work = SPARE_WORK + (int64_t)WORK_PER_POINT * (a->model->point_count + b->model->point_count) / 2;
    pair_search search = {a, b, kind, visit, context, shift - pad, shift + pad, work};
    if (a != b)
        pair_nodes(&search, 0, 0);
    for (uint32_t i = 0; a == b && i < a->model->tree.nodes.count; i++) {
        uint32_t right = a->model->tree.nodes.items[i].right;
        pair_nodes(&search, right ? i + 1 : i, right ? right : i);
    }
    return search.work_left >= 0;
}
