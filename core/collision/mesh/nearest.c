// The signed distance from a point to a concave shape.
#include "collision/convex/nearest.h"
#include "collision/mesh/concave.h"
#include "collision/mesh/tuning.h"
#include "shapes/concave.h"

// Whether a point with no triangle within `reach` is inside. The grid's sign is reliable more than a cell from the
// surface.
static bool may_contain(const MeshModel *model, Dvec3 point, double reach)
{
    if (model->grid.nodes && reach > model->grid.cell)
        return grid_distance(&model->grid, narrow(dvec3_sub(point, model->index.origin))) < 0;
    return mesh_model_contains(model, point);
}

bool concave_nearest(const ConcaveShape *concave, Dvec3 point, float limit, SurfaceDistance *nearest)
{
    const MeshModel *model = concave->model;
    Dvec3 place = concave_to_mesh(concave, point);
    double reach = maxd(limit, 0) / concave->scale;
    if (model->grid.nodes) {
        float rough = grid_distance(&model->grid, narrow(dvec3_sub(place, model->index.origin)));
        if (rough > reach + GRID_REJECTION_CELLS * model->grid.cell)
            return false;
    }
    MeshPoint found = mesh_index_closest(&model->index, place, reach);
    if (found.triangle == NONE && model->solid && may_contain(model, place, reach))
        found = mesh_index_closest(&model->index, place, mesh_size(model->mesh));
    if (found.triangle == NONE)
        return false;
    double distance = model->solid ? -mesh_index_depth(&model->index, place, &found) : found.distance;
    nearest->distance = (float)(distance * concave->scale);
    nearest->normal = found.distance > ON_SURFACE * mesh_size(model->mesh)
                          ? narrow(dvec3_scale(dvec3_sub(place, found.closest.point), 1 / distance))
                          : vec3_unit(model->active_features.facets[found.triangle].normal);
    return nearest->distance <= limit;
}

bool leaf_shape_nearest(const carom_shape *shape, Dvec3 point, float limit, SurfaceDistance *nearest)
{
    assert(shape->category != CATEGORY_COMPOUND);
    if (!aabb_overlaps(shape->bounds, aabb_around(narrow(point), vec3_splat(limit))))
        return false;
    return shape->category == CATEGORY_CONCAVE ? concave_nearest(shape->concave, point, limit, nearest)
                                               : convex_nearest(&shape->solid, point, limit, nearest);
}
