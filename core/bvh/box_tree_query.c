// Searching a box tree by a box, a ray or a moving box.
#include "base/work_meter.h"
#include "bvh/box_node.h"
#include "math/four.h"

// A search holds at most a node's children for each level. All leaves lie at one depth, which grows only when a full
// root splits, so 32 levels are never reached.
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
        work_charge(WORK_TREE_NODE);
        assert(depth + node->count <= STACK_SIZE);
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

float box_tree_visit_near(const BoxTree *tree, Aabb box, float reach, bool (*visit)(void *context, uint32_t leaf),
                          void *context)
{
    uint32_t stack[STACK_SIZE];
    stack[0] = tree->root;
    Float4 left_out = float4_splat(FLT_MAX);
    for (uint32_t depth = tree->leaf_count > 0; depth > 0;) {
        const BoxNode *node = &tree->nodes.items[stack[--depth]];
        work_charge(WORK_TREE_NODE);
        assert(depth + node->count <= STACK_SIZE);
        const Float4(*low)[2] = (const Float4(*)[2])node->low, (*high)[2] = (const Float4(*)[2])node->high;
        uint32_t slots = 0;
        for (uint32_t half = 0; 4 * half < node->count; half++) {
            Float4 gaps = float4_max(float4_max(float4_max(low[0][half] - box.high.x, box.low.x - high[0][half]),
                                                float4_max(low[1][half] - box.high.y, box.low.y - high[1][half])),
                                     float4_max(low[2][half] - box.high.z, box.low.z - high[2][half]));
            Mask4 present = (Mask4){0, 1, 2, 3} + (int32_t)(4 * half) < (int32_t)node->count;
            slots |= mask4_bits(present & (gaps <= reach)) << 4 * half;
            left_out = float4_min(left_out, float4_select(present & (gaps > reach), gaps, left_out));
        }
        for (; slots; slots &= slots - 1) {
            uint32_t child = node->children[__builtin_ctz(slots)];
            if (!node->holds_leaves)
                stack[depth++] = child;
            else if (!visit(context, child))
                return reach;
        }
    }
    return -float4_largest(-left_out)[0];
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

// The slab test, in doubles. The last factor keeps a ray that ends on the box from being lost to rounding.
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

// Grown by what narrowing to floats may lose.
static Aabb box_between(Dvec3 low, Dvec3 high)
{
    Aabb box = {narrow(low), narrow(high)};
    return aabb_inflate(box, FLT_EPSILON * vec3_largest(vec3_max(vec3_abs(box.low), vec3_abs(box.high))));
}

void box_tree_cast(const BoxTree *tree, Dvec3 origin, Dvec3 direction, double limit,
                   double (*visit)(void *context, uint32_t leaf), void *context)
{
    Dvec3 end = dvec3_add_scaled(origin, direction, mind(limit, FLT_MAX / 4));
    Aabb bounds = box_between(dvec3_min(origin, end), dvec3_max(origin, end));
    uint32_t stack[STACK_SIZE];
    stack[0] = tree->root;
    for (uint32_t depth = tree->leaf_count > 0; depth > 0;) {
        const BoxNode *node = &tree->nodes.items[stack[--depth]];
        assert(depth + node->count <= STACK_SIZE);
        work_charge((uint64_t)WORK_CAST_BOX * node->count);
        for (uint32_t slots = overlapping_slots(node, bounds); slots; slots &= slots - 1) {
            uint32_t slot = (uint32_t)__builtin_ctz(slots);
            if (!ray_meets_slot(node, slot, origin, direction, limit))
                continue;
            if (node->holds_leaves)
                limit = visit(context, node->children[slot]);
            else
                stack[depth++] = node->children[slot];
        }
    }
}

// The first fraction of a chord at which the moving box overlaps another, or INFINITY: the slab test for a ray, against
// the Minkowski difference of the two boxes.
static double chord_entry(Dvec3 start, Dvec3 end, Aabb moving, Aabb box)
{
    Dvec3 to_low = dvec3_sub(dvec3_sub(widen(box.low), widen(moving.high)), start);
    Dvec3 to_high = dvec3_sub(dvec3_sub(widen(box.high), widen(moving.low)), start), travel = dvec3_sub(end, start);
    double enter = 0, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        double rate = dvec3_at(travel, axis), low = dvec3_at(to_low, axis), high = dvec3_at(to_high, axis);
        if (rate == 0 && (low > 0 || high < 0))
            return INFINITY;
        if (rate != 0) {
            enter = maxd(enter, (rate > 0 ? low : high) / rate);
            leave = mind(leave, (rate > 0 ? high : low) / rate);
        }
    }
    return enter <= leave ? enter : INFINITY;
}

static double entry_time(const SweptBox *swept, Aabb box, double limit)
{
    for (uint32_t chord = 0; chord < swept->chord_count && chord <= limit * swept->chord_count; chord++) {
        work_charge(WORK_CAST_BOX);
        double fraction = chord_entry(swept->points[chord], swept->points[chord + 1], swept->box, box);
        if (fraction <= 1)
            return (chord + fraction) / swept->chord_count;
    }
    return INFINITY;
}

static Aabb swept_bounds(const SweptBox *swept)
{
    Dvec3 low = swept->points[0], high = low;
    for (uint32_t i = 1; i <= swept->chord_count; i++) {
        low = dvec3_min(low, swept->points[i]);
        high = dvec3_max(high, swept->points[i]);
    }
    return box_between(dvec3_add(low, widen(swept->box.low)), dvec3_add(high, widen(swept->box.high)));
}

typedef struct {
    double entry;
    uint32_t child;
    bool is_leaf;
} PendingSlot;

double box_tree_sweep(const BoxTree *tree, const SweptBox *swept, double limit, SweepVisitor *visit, void *context)
{
    assert(swept->chord_count >= 1 && swept->chord_count <= MAX_SWEEP_CHORDS);
    Aabb bounds = swept_bounds(swept);
    PendingSlot stack[STACK_SIZE];
    stack[0] = (PendingSlot){.child = tree->root};
    for (PendingSlot *top = stack + (tree->leaf_count > 0); top > stack;) {
        PendingSlot next = *--top;
        if (next.entry > limit)
            continue;
        if (next.is_leaf) {
            limit = visit(context, next.child, next.entry);
            continue;
        }
        const BoxNode *node = &tree->nodes.items[next.child];
        const PendingSlot *siblings = top;
        assert(top + node->count <= stack + STACK_SIZE);
        work_charge(WORK_TREE_NODE);
        for (uint32_t slots = overlapping_slots(node, bounds); slots; slots &= slots - 1) {
            uint32_t slot = (uint32_t)__builtin_ctz(slots);
            double entry = entry_time(swept, slot_box(node, slot), limit);
            if (entry > limit)
                continue;
            // An insertion sort leaves the earliest sibling on top.
            PendingSlot *place = top++;
            for (; place > siblings && place[-1].entry < entry; place--)
                *place = place[-1];
            *place = (PendingSlot){entry, node->children[slot], node->holds_leaves};
        }
    }
    return limit;
}
