#include "bvh/fixed_tree.h"

#include "base/work_meter.h"

static FixedTree pack(const Hierarchy *shape)
{
    const Cluster *clusters = shape->clusters.items;
    FixedTree tree = {0};
    uint32_t node_count = 1;
    for (uint32_t index = 0; index < shape->clusters.count; index++) {
        const Cluster *parent = &clusters[index];
        if (index > 0 && !parent->child_count)
            continue;
        FixedNode *node = array_add(&tree);
        *node = (FixedNode){.count = maxu(parent->child_count, 1)}; // a lone item is the root's own child
        for (int lane = 0; lane < (int)node->count; lane++) {
            const Cluster *child = &clusters[parent->first_child + lane];
            set_lane(&node->low, lane, child->box.low);
            set_lane(&node->high, lane, child->box.high);
            node->children[lane] =
                child->child_count ? node_count++ : TREE_LEAF | shape->items.items[child->first].index;
        }
    }
    return tree;
}

FixedTree fixed_tree_build(const Aabb *boxes, uint32_t count)
{
    Hierarchy shape = {0};
    array_resize(&shape.items, count);
    for (uint32_t i = 0; i < count; i++)
        shape.items.items[i] = (HierarchyItem){boxes[i], i};
    hierarchy_begin(&shape);
    hierarchy_divide(&shape);
    hierarchy_measure(&shape);
    FixedTree tree = pack(&shape);
    hierarchy_free(&shape);
    return tree;
}

typedef struct {
    Aabb region;
    Vec3 inverse_direction;
} Probe;

// How far the probe has to reach to touch each child.
typedef void ReachMeasure(const FixedNode *node, const Probe *search, float *restrict reaches);

static inline void measure_distances(const FixedNode *node, const Probe *search, float *restrict reaches)
{
    for (int lane = 0; lane < TREE_WIDTH; lane++) {
        Vec3 gap = vec3_max(vec3_sub(lane_of(&node->low, lane), search->region.high),
                            vec3_sub(search->region.low, lane_of(&node->high, lane)));
        reaches[lane] = vec3_length(vec3_add(gap, vec3_abs(gap))) / 2;
    }
}

static inline void measure_entries(const FixedNode *node, const Probe *search, float *restrict reaches)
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
} WaitingChild;

static inline __attribute__((always_inline)) uint32_t
search_tree(const FixedTree *tree, ReachMeasure *measure, Probe search, float reach, BoxVisitor *visit, void *context)
{
    WaitingChild stack[TREE_DEPTH * TREE_WIDTH];
    stack[0] = (WaitingChild){0};
    uint32_t tests = 0;
    for (WaitingChild *top = stack + 1; top > stack;) {
        WaitingChild next = *--top;
        if (next.reach > reach)
            continue;
        if (next.child & TREE_LEAF) {
            reach = visit(context, next.child & ~TREE_LEAF, reach);
            continue;
        }
        const FixedNode *node = &tree->items[next.child];
        float reaches[TREE_WIDTH];
        measure(node, &search, reaches);
        work_charge(WORK_TREE_NODE);
        tests += node->count;
        const WaitingChild *siblings = top;
        for (uint32_t mask = lanes_within(reaches, node->count, minf(reach, FLT_MAX)); mask;) {
            int lane = take_lane(&mask);
            WaitingChild *place = top++;
            for (; place > siblings && place[-1].reach < reaches[lane]; place--)
                *place = place[-1];
            *place = (WaitingChild){node->children[lane], reaches[lane]};
        }
    }
    return tests;
}

uint32_t fixed_tree_near(const FixedTree *tree, Aabb region, float reach, BoxVisitor *visit, void *context)
{
    return search_tree(tree, measure_distances, (Probe){.region = region}, reach, visit, context);
}

// Large rather than infinite, so that a ray in a box's face gives no NaN.
static float inverse(float value)
{
    return fabsf(value) > 1e-25f ? 1 / value : 1e25f;
}

uint32_t fixed_tree_cast(const FixedTree *tree, Aabb region, Vec3 direction, float reach, BoxVisitor *visit,
                         void *context)
{
    Probe search = {region, {inverse(direction.x), inverse(direction.y), inverse(direction.z)}};
    return search_tree(tree, measure_entries, search, reach, visit, context);
}
