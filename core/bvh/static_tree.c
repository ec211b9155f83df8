#include "bvh/static_tree.h"

#include "base/work_meter.h"

// Lays out the hierarchy's inner clusters as nodes, in the same order.
static StaticTree pack(const Hierarchy *hierarchy)
{
    const Cluster *clusters = hierarchy->clusters.items;
    StaticTree tree = {0};
    uint32_t node_count = 1;
    for (uint32_t index = 0; index < hierarchy->clusters.count; index++) {
        const Cluster *parent = &clusters[index];
        if (index > 0 && !parent->child_count)
            continue;
        StaticNode *node = array_add(&tree);
        *node = (StaticNode){.count = maxu(parent->child_count, 1)}; // a lone item is the root's own child
        for (int lane = 0; lane < (int)node->count; lane++) {
            const Cluster *child = &clusters[parent->first_child + lane];
            set_lane(&node->low, lane, child->box.low);
            set_lane(&node->high, lane, child->box.high);
            node->children[lane] =
                child->child_count ? node_count++ : TREE_LEAF | hierarchy->items.items[child->first].index;
        }
    }
    return tree;
}

StaticTree static_tree_build(const Aabb *boxes, uint32_t count)
{
    assert(count > 0 && count < TREE_LEAF);
    Hierarchy hierarchy = {0};
    array_resize(&hierarchy.items, count);
    for (uint32_t i = 0; i < count; i++)
        hierarchy.items.items[i] = (HierarchyItem){boxes[i], i};
    hierarchy_begin(&hierarchy);
    hierarchy_divide(&hierarchy);
    hierarchy_measure(&hierarchy);
    StaticTree tree = pack(&hierarchy);
    hierarchy_free(&hierarchy);
    return tree;
}

typedef struct {
    Aabb region;
    Vec3 inverse_direction;
} TreeSearch;

// Writes, for each child, the reach at which the search first touches its box.
typedef void ReachMeasure(const StaticNode *node, const TreeSearch *search, float *restrict reaches);

static inline void measure_distances(const StaticNode *node, const TreeSearch *search, float *restrict reaches)
{
    for (int lane = 0; lane < TREE_WIDTH; lane++) {
        Vec3 gap = vec3_max(vec3_sub(lane_of(&node->low, lane), search->region.high),
                            vec3_sub(search->region.low, lane_of(&node->high, lane)));
        reaches[lane] = vec3_length(vec3_add(gap, vec3_abs(gap))) / 2;
    }
}

static inline void measure_entries(const StaticNode *node, const TreeSearch *search, float *restrict reaches)
{
    for (int lane = 0; lane < TREE_WIDTH; lane++) {
        Vec3 a = vec3_multiply(vec3_sub(lane_of(&node->low, lane), search->region.high), search->inverse_direction);
        Vec3 b = vec3_multiply(vec3_sub(lane_of(&node->high, lane), search->region.low), search->inverse_direction);
        float entry = maxf(vec3_largest(vec3_min(a, b)), 0) * (1 - 4 * FLT_EPSILON);
        reaches[lane] = entry <= vec3_smallest(vec3_max(a, b)) ? entry : INFINITY;
    }
}

typedef struct {
    uint32_t child;
    float reach;
} PendingChild;

// Goes depth first, with the nearest child on top of the stack. Returns the boxes tested.
static inline __attribute__((always_inline)) uint32_t search_tree(const StaticTree *tree, ReachMeasure *measure,
                                                                  TreeSearch search, float reach, BoxVisitor *visit,
                                                                  void *context)
{
    PendingChild stack[TREE_DEPTH * TREE_WIDTH];
    stack[0] = (PendingChild){0};
    uint32_t tests = 0;
    for (PendingChild *top = stack + 1; top > stack;) {
        PendingChild next = *--top;
        if (next.reach > reach)
            continue;
        if (next.child & TREE_LEAF) {
            reach = visit(context, next.child & ~TREE_LEAF, reach);
            continue;
        }
        assert(next.child < tree->count);
        const StaticNode *node = &tree->items[next.child];
        float reaches[TREE_WIDTH];
        measure(node, &search, reaches);
        work_charge(WORK_TREE_NODE);
        tests += node->count;
        assert(top + node->count <= stack + count_of(stack));
        const PendingChild *siblings = top;
        for (uint32_t mask = lanes_within(reaches, node->count, minf(reach, FLT_MAX)); mask;) {
            int lane = take_lane(&mask);
            PendingChild *place = top++;
            for (; place > siblings && place[-1].reach < reaches[lane]; place--)
                *place = place[-1];
            *place = (PendingChild){node->children[lane], reaches[lane]};
        }
    }
    return tests;
}

uint32_t static_tree_near(const StaticTree *tree, Aabb region, float reach, BoxVisitor *visit, void *context)
{
    return search_tree(tree, measure_distances, (TreeSearch){.region = region}, reach, visit, context);
}

// A zero gives a large number and not infinity, so that a ray in a box's face gives no NaN.
static float inverse(float value)
{
    return fabsf(value) > 1e-25f ? 1 / value : 1e25f;
}

uint32_t static_tree_cast(const StaticTree *tree, Aabb region, Vec3 direction, float reach, BoxVisitor *visit,
                          void *context)
{
    TreeSearch search = {region, {inverse(direction.x), inverse(direction.y), inverse(direction.z)}};
    return search_tree(tree, measure_entries, search, reach, visit, context);
}
