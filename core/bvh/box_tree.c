// Insertion, removal and moves. As in an R-tree (Guttman, 1984), a full node splits upwards, so all leaves stay at one
// depth whatever the order of insertion.
#include "bvh/box_node.h"

// A child's cost is area(union) - GROWTH_WEIGHT × area(child). At 1 that is its growth; a little less gives ties to the
// smaller box.
static const float GROWTH_WEIGHT = 0.9f;

uint32_t box_node_create(BoxTree *tree, bool holds_leaves)
{
    uint32_t index = tree->free_nodes.count ? array_pop(&tree->free_nodes) : tree->nodes.count;
    if (index == tree->nodes.count)
        (void)array_add(&tree->nodes);
    BoxNode *node = &tree->nodes.items[index];
    node->count = 0;
    node->place = NONE;
    node->holds_leaves = holds_leaves;
    for (uint32_t slot = 0; slot < BOX_TREE_WIDTH; slot++)
        set_slot_box(node, slot, aabb_empty());
    return index;
}

Aabb box_node_bounds(const BoxNode *node)
{
    Aabb bounds = aabb_empty();
    for (uint32_t slot = 0; slot < node->count; slot++)
        bounds = aabb_union(bounds, slot_box(node, slot));
    return bounds;
}

static void fill_slot(BoxTree *tree, uint32_t place, BoxLeaf child)
{
    BoxNode *node = &tree->nodes.items[place / BOX_TREE_WIDTH];
    set_slot_box(node, place % BOX_TREE_WIDTH, child.box);
    node->children[place % BOX_TREE_WIDTH] = child.leaf;
    *(node->holds_leaves ? &tree->places.items[child.leaf] : &tree->nodes.items[child.leaf].place) = place;
}

void box_node_append(BoxTree *tree, uint32_t node, BoxLeaf child)
{
    assert(node < tree->nodes.count && tree->nodes.items[node].count < BOX_TREE_WIDTH);
    fill_slot(tree, node * BOX_TREE_WIDTH + tree->nodes.items[node].count++, child);
}

static void enlarge_upwards(BoxTree *tree, uint32_t place, Aabb box)
{
    while (place != NONE) {
        BoxNode *node = &tree->nodes.items[place / BOX_TREE_WIDTH];
        Aabb held = slot_box(node, place % BOX_TREE_WIDTH);
        if (aabb_contains(held, box))
            return;
        set_slot_box(node, place % BOX_TREE_WIDTH, aabb_union(held, box));
        place = node->place;
    }
}

static uint32_t cheapest_child(const BoxNode *node, Aabb box)
{
    assert(!node->holds_leaves && node->count > 0);
    uint32_t best = 0;
    float least = FLT_MAX;
    for (uint32_t slot = 0; slot < node->count; slot++) {
        Aabb held = slot_box(node, slot);
        float cost = aabb_area(aabb_union(held, box)) - GROWTH_WEIGHT * aabb_area(held);
        if (cost < least) {
            least = cost;
            best = slot;
        }
    }
    return node->children[best];
}

// Shares a full node's children and one more between it and a new sibling, which is returned.
static BoxLeaf split_node(BoxTree *tree, uint32_t index, BoxLeaf extra)
{
    assert(tree->nodes.items[index].count == BOX_TREE_WIDTH);
    uint32_t sibling = box_node_create(tree, tree->nodes.items[index].holds_leaves);
    BoxNode *node = &tree->nodes.items[index];
    BoxLeaf children[BOX_TREE_WIDTH + 1] = {[BOX_TREE_WIDTH] = extra};
    for (uint32_t slot = 0; slot < BOX_TREE_WIDTH; slot++) {
        children[slot] = (BoxLeaf){slot_box(node, slot), node->children[slot]};
        set_slot_box(node, slot, aabb_empty());
    }
    node->count = 0;
    box_leaves_split(children, count_of(children), BOX_TREE_WIDTH / 2);
    for (uint32_t i = 0; i < count_of(children); i++)
        box_node_append(tree, i < BOX_TREE_WIDTH / 2 ? index : sibling, children[i]);
    if (node->place != NONE)
        fill_slot(tree, node->place, (BoxLeaf){box_node_bounds(node), index});
    return (BoxLeaf){box_node_bounds(&tree->nodes.items[sibling]), sibling};
}

void box_tree_insert(BoxTree *tree, uint32_t leaf, Aabb box)
{
    assert(leaf >= tree->places.count || tree->places.items[leaf] == NONE);
    while (tree->places.count <= leaf)
        array_push(&tree->places, NONE);
    if (tree->leaf_count++ == 0)
        tree->root = box_node_create(tree, true);
    tree->wear++;
    uint32_t node = tree->root;
    while (!tree->nodes.items[node].holds_leaves)
        node = cheapest_child(&tree->nodes.items[node], box);
    enlarge_upwards(tree, tree->nodes.items[node].place, box);

    BoxLeaf child = {box, leaf};
    while (tree->nodes.items[node].count == BOX_TREE_WIDTH) {
        child = split_node(tree, node, child);
        if (node == tree->root) {
            tree->root = box_node_create(tree, false);
            box_node_append(tree, tree->root, (BoxLeaf){box_node_bounds(&tree->nodes.items[node]), node});
        }
        node = tree->nodes.items[node].place / BOX_TREE_WIDTH;
    }
    box_node_append(tree, node, child);
}

void box_tree_remove(BoxTree *tree, uint32_t leaf)
{
    assert(leaf < tree->places.count && tree->places.items[leaf] != NONE);
    assert(tree->leaf_count > 0);
    uint32_t place = tree->places.items[leaf];
    tree->places.items[leaf] = NONE;
    tree->leaf_count--;
    tree->wear++;
    while (place != NONE) {
        BoxNode *node = &tree->nodes.items[place / BOX_TREE_WIDTH];
        uint32_t last = --node->count;
        if (last != place % BOX_TREE_WIDTH)
            fill_slot(tree, place, (BoxLeaf){slot_box(node, last), node->children[last]});
        set_slot_box(node, last, aabb_empty());
        if (last > 0)
            return;
        array_push(&tree->free_nodes, place / BOX_TREE_WIDTH);
        place = node->place;
    }
}

void box_tree_move(BoxTree *tree, uint32_t leaf, Aabb box)
{
    assert(leaf < tree->places.count && tree->places.items[leaf] != NONE);
    uint32_t place = tree->places.items[leaf];
    BoxNode *node = &tree->nodes.items[place / BOX_TREE_WIDTH];
    set_slot_box(node, place % BOX_TREE_WIDTH, box);
    enlarge_upwards(tree, node->place, box);
    tree->wear++;
}

Aabb box_tree_box(const BoxTree *tree, uint32_t leaf)
{
    assert(box_tree_has(tree, leaf));
    uint32_t place = tree->places.items[leaf];
    return slot_box(&tree->nodes.items[place / BOX_TREE_WIDTH], place % BOX_TREE_WIDTH);
}

void box_tree_clear(BoxTree *tree)
{
    tree->nodes.count = tree->free_nodes.count = tree->places.count = 0;
    tree->leaf_count = tree->wear = 0;
}

void box_tree_free(BoxTree *tree)
{
    array_free(&tree->nodes);
    array_free(&tree->free_nodes);
    array_free(&tree->places);
    array_free(&tree->scratch);
    box_tree_clear(tree);
}
