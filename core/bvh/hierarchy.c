// Top-down construction by the binned surface area heuristic (SAH; Wald, 2007).
#include "bvh/hierarchy.h"

#include "base/work_meter.h"
#include "bvh/cost_model.h"

// BINS is the number of candidate intervals on each axis. From EVEN_DEPTH down, clusters are simply halved, which
// bounds the depth whatever the input: 10 such levels hold 8¹⁰ items.
enum { BINS = 16, EVEN_DEPTH = TREE_DEPTH - 10 };

typedef struct {
    uint32_t count;
    Aabb box;
} Group;

// Items whose centres fall in bins below `bin` go first.
typedef struct {
    Vec3 low, bins_per_length;
    int axis, bin;
    float cost;
} Cut;

void hierarchy_begin(Hierarchy *hierarchy)
{
    assert(hierarchy->items.count > 0 && hierarchy->clusters.count == 0);
    array_push(&hierarchy->clusters, (Cluster){.count = hierarchy->items.count});
}

void hierarchy_add_child(Hierarchy *hierarchy, uint32_t parent, uint32_t count)
{
    assert(parent < hierarchy->clusters.count && count > 0);
    assert(hierarchy->clusters.items[parent].child_count < TREE_WIDTH);
    assert(hierarchy->clusters.items[parent].depth < TREE_DEPTH);
    Cluster *child = array_add(&hierarchy->clusters), *owner = &hierarchy->clusters.items[parent];
    if (owner->child_count++ == 0)
        owner->first_child = hierarchy->clusters.count - 1;
    uint32_t first = owner->child_count == 1 ? owner->first : child[-1].first + child[-1].count;
    *child = (Cluster){.first = first, .count = count, .depth = (uint16_t)(owner->depth + 1)};
}

static Group gather(const HierarchyItem *items, uint32_t count)
{
    Group all = {count, aabb_empty()};
    for (uint32_t i = 0; i < count; i++)
        all.box = aabb_union(all.box, items[i].box);
    return all;
}

static Group join(Group a, Group b)
{
    return (Group){a.count + b.count, aabb_union(a.box, b.box)};
}

// The SAH cost is area × count. Counting whole nodes and not items favours cuts that fill them.
static float group_cost(Group part)
{
    uint32_t nodes = (part.count + TREE_WIDTH - 1) / TREE_WIDTH;
    return aabb_area(part.box) * (float)nodes;
}

static Vec3 bin_of(const Cut *cut, const HierarchyItem *item)
{
    return vec3_multiply(vec3_sub(aabb_center(item->box), cut->low), cut->bins_per_length);
}

static void try_axis(Cut *best, const Group *bins, int axis)
{
    Group above[BINS], below = bins[0];
    above[BINS - 1] = bins[BINS - 1];
    for (int bin = BINS - 2; bin > 0; bin--)
        above[bin] = join(above[bin + 1], bins[bin]);
    for (int bin = 1; bin < BINS; below = join(below, bins[bin++])) {
        float cost = bins[bin].count && below.count ? group_cost(below) + group_cost(above[bin]) : FLT_MAX;
        if (cost < best->cost)
            *best = (Cut){best->low, best->bins_per_length, axis, bin, cost};
    }
}

// Bins per unit length. It is slightly reduced, so that the last centre falls in the last bin.
static float bins_over(float length)
{
    return length > 1e-30f ? (BINS - 0.01f) / length : 0;
}

static Cut best_cut(const HierarchyItem *items, uint32_t count)
{
    Aabb centers = aabb_empty();
    for (uint32_t i = 0; i < count; i++)
        centers = aabb_include(centers, aabb_center(items[i].box));
    Vec3 size = vec3_sub(centers.high, centers.low);
    Cut best = {centers.low, {bins_over(size.x), bins_over(size.y), bins_over(size.z)}, .cost = FLT_MAX};
    Group bins[3][BINS];
    for (int i = 0; i < 3 * BINS; i++)
        bins[i / BINS][i % BINS] = (Group){0, aabb_empty()};
    for (uint32_t i = 0; i < count; i++) {
        Vec3 at = bin_of(&best, &items[i]);
        assert(vec3_smallest(at) >= 0 && vec3_largest(at) < BINS);
        Group one = {1, items[i].box};
        bins[0][(int)at.x] = join(bins[0][(int)at.x], one);
        bins[1][(int)at.y] = join(bins[1][(int)at.y], one);
        bins[2][(int)at.z] = join(bins[2][(int)at.z], one);
    }
    for (int axis = 0; axis < 3; axis++)
        try_axis(&best, bins[axis], axis);
    return best;
}

// Returns how many items are in the first part.
static uint32_t partition(HierarchyItem *items, uint32_t count)
{
    Cut cut = best_cut(items, count);
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        HierarchyItem item = items[i];
        items[i] = items[below];
        items[below] = item;
        below += (int)vec3_at(bin_of(&cut, &item), cut.axis) < cut.bin;
    }
    return below ? below : count / 2;
}

// Makes up to eight groups by cutting the largest again and again. A group that fits in one node is left whole.
static int cut_into_groups(HierarchyItem *items, uint32_t count, bool evenly, Group *groups)
{
    int group_count = 1;
    for (groups[0] = (Group){.count = count}; group_count < TREE_WIDTH; group_count++) {
        int largest = -1;
        float most = -1;
        HierarchyItem *start = items, *chosen = items;
        for (int i = 0; i < group_count; start += groups[i++].count) {
            float size = evenly ? (float)groups[i].count : aabb_area(groups[i].box);
            if (groups[i].count > TREE_WIDTH && size > most) {
                most = size;
                largest = i;
                chosen = start;
            }
        }
        if (largest < 0)
            break;
        uint32_t whole = groups[largest].count, below = evenly ? whole / 2 : partition(chosen, whole);
        assert(below > 0 && below < whole);
        memmove(&groups[largest + 1], &groups[largest], (size_t)(group_count - largest) * sizeof *groups);
        groups[largest] = gather(chosen, below);
        groups[largest + 1] = gather(chosen + below, whole - below);
    }
    return group_count;
}

void hierarchy_divide(Hierarchy *hierarchy)
{
    work_charge((uint64_t)WORK_TREE_ITEM * hierarchy->items.count);
    for (uint32_t index = 0; index < hierarchy->clusters.count; index++) {
        Cluster parent = hierarchy->clusters.items[index];
        if (parent.child_count || parent.count == 1)
            continue;
        if (parent.count <= TREE_WIDTH) {
            for (uint32_t i = 0; i < parent.count; i++)
                hierarchy_add_child(hierarchy, index, 1);
            continue;
        }
        Group groups[TREE_WIDTH];
        int count =
            cut_into_groups(hierarchy->items.items + parent.first, parent.count, parent.depth >= EVEN_DEPTH, groups);
        for (int i = 0; i < count; i++)
            hierarchy_add_child(hierarchy, index, groups[i].count);
    }
}

void hierarchy_measure(Hierarchy *hierarchy)
{
    array_each (Cluster, node, &hierarchy->clusters) {
        const HierarchyItem *items = hierarchy->items.items + node->first;
        Vec3 half_sum = {0};
        for (uint32_t i = 0; i < node->count; i++)
            half_sum = vec3_add(half_sum, aabb_half(items[i].box));
        node->box = gather(items, node->count).box;
        node->alpha = subtree_alpha(aabb_half(node->box), vec3_scale(half_sum, 1 / (float)node->count), node->count);
        node->work = subtree_work(node->alpha, node->count);
    }
}

void hierarchy_free(Hierarchy *hierarchy)
{
    array_free(&hierarchy->items);
    array_free(&hierarchy->clusters);
}
