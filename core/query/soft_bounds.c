#include "query/soft_bounds.h"

void soft_bounds_fit(SoftBounds *bounds, const SoftState *state, uint32_t index)
{
    assert(bounds->count == state->records.count);
    SoftView view = soft_view_at(state, index);
    const FeatureTree *tree = &view.model->tree;
    FittedTree *fitted = &bounds->items[index];
    assert(fitted->boxes.count == tree->nodes.count);
    fitted->origin = view.points[0];
    double rounding = 4 * FLT_EPSILON * dvec3_distance(view.record->low, view.record->high);
    Aabb *boxes = fitted->boxes.items;
    for (uint32_t i = tree->nodes.count; i--;) {
        const FeatureNode *node = &tree->nodes.items[i];
        if (node->right) {
            boxes[i] = aabb_union(boxes[i + 1], boxes[node->right]);
            continue;
        }
        Aabb box = aabb_empty();
        for (uint32_t k = node->points.first; k < node->points.first + node->points.count; k++)
            box = aabb_include(box, narrow(dvec3_sub(view.points[tree->points.items[k]], fitted->origin)));
        boxes[i] = aabb_inflate(box, (float)(view.model->radius * (1 + 4 * FLT_EPSILON) + rounding));
    }
}

void soft_bounds_insert(SoftBounds *bounds, const SoftState *state, uint32_t index)
{
    FittedTree fitted = {0};
    array_reserve(bounds, bounds->count + 1);
    array_resize(&fitted.boxes, state->models.items[index]->tree.nodes.count);
    array_insert(bounds, index, fitted);
    soft_bounds_fit(bounds, state, index);
}

void soft_bounds_erase(SoftBounds *bounds, uint32_t index)
{
    array_free(&bounds->items[index].boxes);
    array_erase(bounds, index, 1);
}

void soft_bounds_rebuild(SoftBounds *bounds, const SoftState *state)
{
    while (bounds->count > state->records.count)
        soft_bounds_erase(bounds, bounds->count - 1);
    while (bounds->count < state->records.count)
        array_add_zero(bounds);
    for (uint32_t i = 0; i < bounds->count; i++) {
        bounds->items[i].boxes.count = 0;
        array_resize(&bounds->items[i].boxes, state->models.items[i]->tree.nodes.count);
        soft_bounds_fit(bounds, state, i);
    }
}

void soft_bounds_free(SoftBounds *bounds)
{
    array_each (FittedTree, fitted, bounds)
        array_free(&fitted->boxes);
    array_free(bounds);
}
