#include "collision/mesh/placed_mesh.h"

#include "collision/mesh/tuning.h"

bool triangle_is_active(const PlacedMesh *placed_mesh, const PlacedTriangle *face, Vec3 direction)
{
    const ActiveFeatures *features = &placed_mesh->model->active_features;
    Vec3 heights = corner_heights(face, direction), local = direction_in_mesh(placed_mesh, direction);
    int top = vec3_largest_axis(heights), edges[2] = {top, (top + 2) % 3};
    for (int i = 0; i < 2; i++) {
        Vec3 edge = triangle_edge(face, edges[i]);
        float rise = vec3_dot(edge, direction);
        if (rise * rise <= LEVEL_EDGE_SINE_SQUARED * vec3_length_squared(edge) &&
            edge_is_active(features, 3 * face->index + edges[i], local, 0))
            return true;
    }
    return vertex_is_active(features, features->mesh->triangles[face->index].corners[top], local, 0);
}

SurfaceDistance mesh_depenetration(const PlacedMesh *placed_mesh, Vec3 point)
{
    assert(placed_mesh->model->solid);
    const MeshModel *model = placed_mesh->model;
    Dvec3 place = point_in_mesh(placed_mesh, point);
    MeshPoint exit = mesh_index_closest(&model->index, place, 2 * mesh_size(model->mesh));
    assert(exit.triangle != NONE);
    Vec3 outwards = vec3_unit(model->active_features.facets[exit.triangle].normal);
    if (exit.distance > DEPENETRATION_ON_SURFACE * mesh_size(model->mesh))
        outwards = narrow(dvec3_unit(dvec3_sub(exit.closest.point, place)));
    return (SurfaceDistance){-(float)exit.distance * placed_mesh->scale,
                             mat3_apply(placed_mesh->orientation, outwards)};
}
