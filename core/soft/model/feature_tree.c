#include "soft/model/feature_tree.h"

#include "base/hash_table.h"
#include "base/sort.h"
#include "soft/model/tuning.h"

typedef struct {
    FeatureTree *tree;
    const SoftFeature *primitives;
    const Dvec3 *keys;
    uint32_t *order;
    HashTable claimed; // edges, and points as edges to NONE
} TreeBuilder;

static bool claim(TreeBuilder *builder, uint32_t a, uint32_t b)
{
    return hash_table_put(&builder->claimed, make_key(minu(a, b), maxu(a, b)), builder->claimed.count).added;
}

static void list_point(FeatureTree *tree, FeatureNode *leaf, uint32_t point, bool own)
{
    for (uint32_t i = leaf->points.first; i < tree->points.count; i++)
        if (tree->points.items[i] == point)
            return;
    array_push(&tree->points, point);
    if (own) {
        uint32_t *place = &tree->points.items[leaf->points.first + leaf->own_count++];
        tree->points.items[tree->points.count - 1] = *place;
        *place = point;
    }
}

static void fill_leaf(TreeBuilder *builder, FeatureNode *leaf, IndexRun range)
{
    FeatureTree *tree = builder->tree;
    leaf->edges.first = tree->edges.count;
    leaf->faces.first = tree->faces.count;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const SoftFeature *feature = &builder->primitives[builder->order[i]];
        if (feature->count == 3)
            array_push(&tree->faces, *feature);
        for (uint32_t k = 0; k < feature->count; k++) {
            uint32_t point = feature->points[k], next = feature->points[(k + 1) % feature->count];
            list_point(tree, leaf, point, claim(builder, point, NONE));
            if (claim(builder, point, next))
                array_push(&tree->edges, (SoftFeature){2, {point, next, next}});
        }
    }
    leaf->edges.count = tree->edges.count - leaf->edges.first;
    leaf->faces.count = tree->faces.count - leaf->faces.first;
    assert(leaf->own_count <= CLUSTER_FEATURES && leaf->edges.count <= CLUSTER_FEATURES &&
           leaf->faces.count <= CLUSTER_FACES);
}

// Partitions the range at the middle of its keys' longest side, and returns how many come first.
static uint32_t split_range(TreeBuilder *builder, IndexRun range)
{
    assert(range.count > 1);
    uint32_t *order = builder->order + range.first, before = 0;
    Dvec3 low = builder->keys[order[0]], high = low;
    for (uint32_t i = 1; i < range.count; i++) {
        low = dvec3_min(low, builder->keys[order[i]]);
        high = dvec3_max(high, builder->keys[order[i]]);
    }
    int axis = dvec3_largest_axis(dvec3_sub(high, low));
    double middle = dvec3_at(dvec3_lerp(low, high, 0.5), axis);
    for (uint32_t i = 0; i < range.count; i++) {
        uint32_t item = order[i];
        if (dvec3_at(builder->keys[item], axis) < middle) {
            order[i] = order[before];
            order[before++] = item;
        }
    }
    return before;
}

static void build_node(TreeBuilder *builder, IndexRun range, uint32_t depth)
{
    assert(range.count > 0);
    FeatureTree *tree = builder->tree;
    uint32_t index = tree->nodes.count;
    FeatureNode node = {.points.first = tree->points.count};
    array_push(&tree->nodes, node);
    if (range.count <= (builder->primitives->count == 3 ? CLUSTER_FACES : CLUSTER_SEGMENTS)) {
        fill_leaf(builder, &node, range);
    } else {
        uint32_t before = depth < MAX_SPATIAL_DEPTH ? split_range(builder, range) : 0;
        if (before == 0 || before == range.count)
            before = range.count / 2;
        build_node(builder, (IndexRun){range.first, before}, depth + 1);
        node.right = tree->nodes.count;
        build_node(builder, (IndexRun){range.first + before, range.count - before}, depth + 1);
    }
    node.points.count = tree->points.count - node.points.first;
    tree->nodes.items[index] = node;
}

void feature_tree_build(FeatureTree *tree, const SoftFeature *primitives, const Dvec3 *keys, uint32_t count)
{
    assert(count > 0 && !tree->nodes.count);
    assert(primitives->count == 2 || primitives->count == 3);
    TreeBuilder builder = {.tree = tree, .primitives = primitives, .keys = keys, .order = allocate(uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        builder.order[i] = i;
    build_node(&builder, (IndexRun){0, count}, 0);
    memory_free(builder.order);
    hash_table_free(&builder.claimed);
}

void feature_tree_free(FeatureTree *tree)
{
    array_free(&tree->nodes);
    array_free(&tree->points);
    array_free(&tree->edges);
    array_free(&tree->faces);
}
