#include "shapes/concave.h"

void shape_set_concave(carom_shape *shape, carom_mesh *mesh, double scale)
{
    assert(mesh && scale > 0);
    const MeshModel *model = mesh_model_of(mesh);
    if (!model)
        return; // the work budget ran out, so the shape will be discarded
    ConcaveShape concave = {mesh, model, scale, dvec3_scale(shape->mass.center, 1 / scale)};
    shape->category = CATEGORY_CONCAVE;
    shape->has_concave = true;
    shape->concave = duplicate(ConcaveShape, &concave, 1);
    carom_mesh_retain(mesh);
    shape->bounds = (Aabb){narrow(dvec3_scale(dvec3_sub(mesh->low, concave.center), scale)),
                           narrow(dvec3_scale(dvec3_sub(mesh->high, concave.center), scale))};
    double farthest = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        farthest = maxd(farthest, dvec3_length_squared(dvec3_sub(mesh->vertices[i], concave.center)));
    shape->radius = (float)(sqrt(farthest) * scale);
    shape->inner_radius = (float)(concave.model->inner_radius * scale);
}

void concave_shape_destroy(ConcaveShape *concave)
{
    if (concave)
        carom_mesh_release(concave->mesh);
    memory_free(concave);
}

// As with a convex shape, a ray that starts inside a solid mesh does not hit it.
bool concave_raycast(const ConcaveShape *concave, Dvec3 origin, Dvec3 direction, double limit, RayHit *hit)
{
    const MeshModel *model = concave->model;
    MeshRayHit found =
        mesh_index_ray(&model->index, concave_to_mesh(concave, origin), direction, limit / concave->scale);
    if (found.triangle == NONE)
        return false;
    Vec3 normal = model->active_features.facets[found.triangle].normal;
    bool from_behind = dvec3_dot(widen(normal), direction) > 0;
    if (from_behind && mesh_model_contains(model, concave_to_mesh(concave, origin)))
        return false;
    *hit = (RayHit){found.distance * concave->scale, from_behind ? vec3_negate(normal) : normal, found.triangle};
    return true;
}
