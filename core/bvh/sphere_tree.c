#include "bvh/sphere_tree.h"

// Sorts the items by path, and returns where the run of each path starts.
static uint32_t *sort_by_path(Hierarchy *hierarchy, const uint32_t *paths, uint32_t path_count)
{
    uint32_t *starts = allocate(uint32_t, path_count + 1), count = hierarchy->items.count;
    for (uint32_t i = 0; i < count; i++)
        starts[paths[i]]++;
    for (uint32_t path = 1; path <= path_count; path++)
        starts[path] += starts[path - 1];
    HierarchyItem *before = duplicate(HierarchyItem, hierarchy->items.items, count);
    for (uint32_t i = count; i-- > 0;)
        hierarchy->items.items[--starts[paths[i]]] = before[i];
    memory_free(before);
    return starts;
}

void sphere_tree_arrange(SphereTree *tree, const uint32_t *paths, uint32_t depth)
{
    assert(depth <= OCTREE_DEPTH);
    Hierarchy *hierarchy = &tree->shape;
    *hierarchy = pieces_hierarchy(&tree->pieces);
    uint32_t *starts = sort_by_path(hierarchy, paths, 1u << 3 * depth);
    for (uint32_t index = 0; index < hierarchy->clusters.count && hierarchy->clusters.items[index].depth < depth;
         index++) {
        Cluster parent = hierarchy->clusters.items[index];
        uint32_t stride = 1u << 3 * (depth - parent.depth - 1);
        uint32_t path = paths[hierarchy->items.items[parent.first].index] & ~(TREE_WIDTH * stride - 1);
        for (int child = 0; child < TREE_WIDTH; child++, path += stride)
            if (starts[path + stride] > starts[path])
                hierarchy_add_child(hierarchy, index, starts[path + stride] - starts[path]);
    }
    memory_free(starts);
    hierarchy_measure(hierarchy);
    array_resize(&tree->spheres, hierarchy->clusters.count);
}

void sphere_tree_free(SphereTree *tree)
{
    array_free(&tree->pieces);
    hierarchy_free(&tree->shape);
    array_free(&tree->spheres);
}
