#include "collision/mesh/placed.h"

bool triangle_is_active(const PlacedMesh *placed, const PlacedTriangle *face, Vec3 direction)
{
    const ActiveFeatures *features = &placed->model->active_features;
    Vec3 heights = corner_heights(face, direction), local = direction_in_mesh(placed, direction);
    int top = vec3_largest_axis(heights), edges[2] = {top, (top + 2) % 3};
    for (int i = 0; i < 2; i++) {
        Vec3 edge = triangle_edge(face, edges[i]);
        float rise = vec3_dot(edge, direction);
        if (rise * rise <= 1e-5f * vec3_length_squared(edge) &&
            edge_is_active(features, 3 * face->index + edges[i], local, 0))
            return true;
    }
    return vertex_is_active(features, features->mesh->triangles[face->index].corners[top], local, 0);
}

SurfaceDistance mesh_depenetration(const PlacedMesh *placed, Vec3 point)
{
    const MeshModel *model = placed->model;
    Dvec3 place = point_in_mesh(placed, point);
    MeshPoint exit = mesh_index_closest(&model->index, place, 2 * mesh_size(model->mesh));
    Vec3 outwards = vec3_unit(model->active_features.facets[exit.triangle].normal);
    if (exit.distance > 1e-6 * mesh_size(model->mesh))
        outwards = narrow(dvec3_unit(dvec3_sub(exit.closest.point, place)));
    return (SurfaceDistance){-(float)exit.distance * placed->scale, mat3_apply(placed->orientation, outwards)};
}
