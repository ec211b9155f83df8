// Fitting spheres to a soft body's tree, for the search against rigid bodies. A modal solid needs none kept.
#include "soft/contact/obstacles.h"

static soft_sphere join_spheres(soft_sphere a, soft_sphere b)
{
    double distance = dvec3_distance(a.center, b.center), radius = (distance + a.radius + b.radius) / 2;
    if (radius <= maxd(a.radius, b.radius))
        return a.radius > b.radius ? a : b;
    return (soft_sphere){dvec3_lerp(a.center, b.center, (radius - a.radius) / distance), radius};
}

static soft_sphere leaf_sphere(const soft_body *body, index_run points)
{
    const uint32_t *indices = body->model->tree.points.items + points.first;
    dvec3 low = body->view.points[indices[0]], high = low;
    for (uint32_t i = 1; i < points.count; i++) {
        low = dvec3_min(low, body->view.points[indices[i]]);
        high = dvec3_max(high, body->view.points[indices[i]]);
    }
    return (soft_sphere){dvec3_lerp(low, high, 0.5), dvec3_distance(low, high) / 2};
}

double obstacles_fit(soft_body *body)
{
    const carom_soft_model *model = body->model;
    const dvec3 *velocities = body->view.velocities;
    if (model->kind == SOFT_MODAL) {
        soft_sphere rest = model->modes.spheres[0], moved = modes_sphere(&model->modes, 0, modal_amounts(velocities));
        return dvec3_distance(rest.center, moved.center) + moved.radius - rest.radius +
               dvec3_length(velocities[MODAL_ROTATION]) * (dvec3_length(rest.center) + rest.radius);
    }
    soft_sphere *spheres = body->spheres.items;
    for (uint32_t i = model->tree.nodes.count; i--;) {
        const feature_node *node = &model->tree.nodes.items[i];
        spheres[i] = node->right ? join_spheres(spheres[i + 1], spheres[node->right]) : leaf_sphere(body, node->points);
    }
    double squared = 0;
    for (uint32_t i = 1; i < model->node_count; i++)
        squared = maxd(squared, dvec3_length_squared(dvec3_sub(velocities[i], velocities[0])));
    return sqrt(squared);
}
