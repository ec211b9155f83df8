#include "collision/mesh/placed.h"

bool triangle_is_active(const placed_mesh *placed, const placed_triangle *face, vec3 direction)
{
    const active_features *features = &placed->model->active_features;
    vec3 heights = corner_heights(face, direction), local = direction_in_mesh(placed, direction);
    int top = vec3_largest_axis(heights), edges[2] = {top, (top + 2) % 3};
    for (int i = 0; i < 2; i++) {
        vec3 edge = triangle_edge(face, edges[i]);
        float rise = vec3_dot(edge, direction);
        if (rise * rise <= 1e-5f * vec3_length_squared(edge) &&
            edge_is_active(features, 3 * face->index + edges[i], local, 0))
            return true;
    }
    return vertex_is_active(features, features->mesh->triangles[face->index].corners[top], local, 0);
}

surface_distance mesh_depenetration(const placed_mesh *placed, vec3 point)
{
    const mesh_model *model = placed->model;
    dvec3 place = point_in_mesh(placed, point);
    mesh_point exit = mesh_index_closest(&model->index, place, 2 * mesh_size(model->mesh));
    vec3 outwards = vec3_unit(model->active_features.facets[exit.triangle].normal);
    if (exit.distance > 1e-6 * mesh_size(model->mesh))
        outwards = narrow(dvec3_unit(dvec3_sub(exit.closest.point, place)));
    return (surface_distance){-(float)exit.distance * placed->scale, mat3_apply(placed->orientation, outwards)};
}
