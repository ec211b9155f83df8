// Builds a box tree from the top down, by splitting its leaves at the median.
#include "bvh/box_node.h"

// The widest axis is judged from about this many leaves, which is as good as all of them and far quicker.
enum { AXIS_SAMPLES = 24 };

// Twice the box's centre on an axis. It is read by index so that the inner loops do not branch on the axis.
static float sort_key(const BoxLeaf *leaf, int axis)
{
    float sides[6];
    memcpy(sides, &leaf->box, sizeof sides);
    return sides[axis] + sides[axis + 3];
}

static int widest_axis(const BoxLeaf *leaves, uint32_t count)
{
    Aabb centers = aabb_empty();
    for (uint32_t i = 0, stride = (count / AXIS_SAMPLES) | 1; i < count; i += stride)
        centers = aabb_include(centers, aabb_center(leaves[i].box));
    return vec3_largest_axis(aabb_half(centers));
}

// Moves the leaves whose keys are under `limit` to the front and returns how many they are. It has no branch to
// mispredict.
static uint32_t partition(BoxLeaf *leaves, uint32_t count, int axis, float limit)
{
    uint32_t under = 0;
    for (uint32_t i = 0; i < count; i++) {
        BoxLeaf leaf = leaves[i];
        bool goes_first = sort_key(&leaves[i], axis) < limit;
        leaves[i] = leaves[under];
        leaves[under] = leaf;
        under += goes_first;
    }
    return under;
}

// Quickselect, with the median of three as its pivot.
void box_leaves_split(BoxLeaf *leaves, uint32_t count, uint32_t middle)
{
    assert(count > 0 && middle <= count);
    int axis = widest_axis(leaves, count);
    while (middle > 0 && middle < count) {
        float first = sort_key(leaves, axis), last = sort_key(&leaves[count - 1], axis);
        float pivot = clampf(sort_key(&leaves[middle], axis), minf(first, last), maxf(first, last));
        uint32_t under = partition(leaves, count, axis, pivot);
        if (under > middle) {
            count = under;
            continue;
        }
        // If the pivot is the least key, nothing is under it, so its equals are set aside to make progress.
        if (under == 0)
            under = maxu(1, partition(leaves, count, axis, nextafterf(pivot, FLT_MAX)));
        if (under >= middle)
            return;
        leaves += under;
        count -= under;
        middle -= under;
    }
}

static BoxLeaf build_node(BoxTree *tree, BoxLeaf *leaves, uint32_t count, uint32_t child_capacity);

// Shares the leaves among as few children as can hold them.
static void build_children(BoxTree *tree, uint32_t node, BoxLeaf *leaves, uint32_t count, uint32_t child_capacity)
{
    assert(count > 0 && child_capacity > 1);
    uint32_t children = (count - 1) / child_capacity + 1;
    if (children == 1) {
        box_node_append(tree, node, build_node(tree, leaves, count, child_capacity / BOX_TREE_WIDTH));
        return;
    }
    uint32_t middle = (uint32_t)((uint64_t)count * (children / 2) / children);
    box_leaves_split(leaves, count, middle);
    build_children(tree, node, leaves, middle, child_capacity);
    build_children(tree, node, leaves + middle, count - middle, child_capacity);
}

static BoxLeaf build_node(BoxTree *tree, BoxLeaf *leaves, uint32_t count, uint32_t child_capacity)
{
    uint32_t node = box_node_create(tree, child_capacity == 1);
    if (child_capacity > 1)
        build_children(tree, node, leaves, count, child_capacity);
    else
        for (uint32_t i = 0; i < count; i++)
            box_node_append(tree, node, leaves[i]);
    return (BoxLeaf){box_node_bounds(&tree->nodes.items[node]), node};
}

void box_tree_rebuild(BoxTree *tree)
{
    tree->wear = 0;
    if (tree->leaf_count == 0)
        return;
    array_resize(&tree->scratch, tree->leaf_count);
    BoxLeaf *next = tree->scratch.items;
    array_each (const BoxNode, node, &tree->nodes)
        for (uint32_t slot = 0; node->holds_leaves && slot < node->count; slot++)
            *next++ = (BoxLeaf){slot_box(node, slot), node->children[slot]};
    assert(next == tree->scratch.items + tree->leaf_count);
    tree->nodes.count = tree->free_nodes.count = 0;
    uint32_t child_capacity = 1;
    while ((uint64_t)child_capacity * BOX_TREE_WIDTH < tree->leaf_count)
        child_capacity *= BOX_TREE_WIDTH;
    tree->root = build_node(tree, tree->scratch.items, tree->leaf_count, child_capacity).leaf;
}
