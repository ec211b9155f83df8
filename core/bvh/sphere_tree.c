#include "bvh/sphere_tree.h"

// Sorts the items by path, and returns where the run of each path starts.
static uint32_t *sort_by_path(Hierarchy *shape, const uint32_t *paths, uint32_t path_count)
{
    uint32_t *starts = allocate(uint32_t, path_count + 1), count = shape->items.count;
    for (uint32_t i = 0; i < count; i++)
        starts[paths[i]]++;
    for (uint32_t path = 1; path <= path_count; path++)
        starts[path] += starts[path - 1];
    HierarchyItem *before = duplicate(HierarchyItem, shape->items.items, count);
    for (uint32_t i = count; i-- > 0;)
        shape->items.items[--starts[paths[i]]] = before[i];
    memory_free(before);
    return starts;
}

void sphere_tree_arrange(SphereTree *tree, const uint32_t *paths, uint32_t depth)
{
    Hierarchy *shape = &tree->shape;
    *shape = pieces_hierarchy(&tree->pieces);
    uint32_t *starts = sort_by_path(shape, paths, 1u << 3 * depth);
    for (uint32_t index = 0; index < shape->clusters.count && shape->clusters.items[index].depth < depth; index++) {
        Cluster parent = shape->clusters.items[index];
        uint32_t stride = 1u << 3 * (depth - parent.depth - 1);
        uint32_t path = paths[shape->items.items[parent.first].index] & ~(TREE_WIDTH * stride - 1);
        for (int child = 0; child < TREE_WIDTH; child++, path += stride)
            if (starts[path + stride] > starts[path])
                hierarchy_add_child(shape, index, starts[path + stride] - starts[path]);
    }
    memory_free(starts);
    hierarchy_measure(shape);
    array_resize(&tree->spheres, shape->clusters.count);
}

void sphere_tree_free(SphereTree *tree)
{
    array_free(&tree->pieces);
    hierarchy_free(&tree->shape);
    array_free(&tree->spheres);
}
