// Searching a box tree by a box or a ray.
#include "bvh/box_node.h"
#include "math/four.h"

// Every leaf lies at one depth, which grows by one only when a full root splits.
enum { STACK_SIZE = 32 * BOX_TREE_WIDTH };

static inline uint32_t overlapping_slots(const BoxNode *node, Aabb box)
{
    const Float4(*low)[2] = (const Float4(*)[2])node->low, (*high)[2] = (const Float4(*)[2])node->high;
    uint32_t slots = 0;
    for (int half = 0; half < 2; half++)
        slots |= mask4_bits((low[0][half] <= box.high.x) & (low[1][half] <= box.high.y) & (low[2][half] <= box.high.z) &
                            (high[0][half] >= box.low.x) & (high[1][half] >= box.low.y) & (high[2][half] >= box.low.z))
                 << 4 * half;
    return slots & ((1U << node->count) - 1);
}

static inline void search(const BoxTree *tree, Aabb box, bool (*visit)(void *context, uint32_t leaf), void *context)
{
    uint32_t stack[STACK_SIZE];
    stack[0] = tree->root;
    for (uint32_t depth = tree->leaf_count > 0; depth > 0;) {
        const BoxNode *node = &tree->nodes.items[stack[--depth]];
        for (uint32_t slots = overlapping_slots(node, box); slots; slots &= slots - 1) {
            uint32_t child = node->children[__builtin_ctz(slots)];
            if (!node->holds_leaves)
                stack[depth++] = child;
            else if (!visit(context, child))
                return;
        }
    }
}

void box_tree_visit(const BoxTree *tree, Aabb box, bool (*visit)(void *context, uint32_t leaf), void *context)
{
    search(tree, box, visit, context);
}

static inline bool append_leaf(void *leaves, uint32_t leaf)
{
    array_push((IndexArray *)leaves, leaf);
    return true;
}

void box_tree_collect(const BoxTree *tree, Aabb box, IndexArray *leaves)
{
    search(tree, box, append_leaf, leaves);
}

static bool ray_meets_slot(const BoxNode *node, uint32_t slot, Dvec3 origin, Dvec3 direction, double limit)
{
    double enter = 0;
    for (int axis = 0; axis < 3; axis++) {
        double start = dvec3_at(origin, axis), rate = dvec3_at(direction, axis);
        double to_low = node->low[axis][slot] - start, to_high = node->high[axis][slot] - start;
        if (rate == 0 && (to_low > 0 || to_high < 0))
            return false;
        if (rate != 0) {
            enter = maxd(enter, mind(to_low / rate, to_high / rate));
            limit = mind(limit, maxd(to_low / rate, to_high / rate));
        }
    }
    return enter <= limit * (1 + 1e-9);
}

void box_tree_cast(const BoxTree *tree, Dvec3 origin, Dvec3 direction, double limit,
                   double (*visit)(void *context, uint32_t leaf), void *context)
{
    uint32_t stack[STACK_SIZE];
    stack[0] = tree->root;
    for (uint32_t depth = tree->leaf_count > 0; depth > 0;) {
        const BoxNode *node = &tree->nodes.items[stack[--depth]];
        for (uint32_t slot = 0; slot < node->count; slot++) {
            if (!ray_meets_slot(node, slot, origin, direction, limit))
                continue;
            if (node->holds_leaves)
                limit = visit(context, node->children[slot]);
            else
                stack[depth++] = node->children[slot];
        }
    }
}
