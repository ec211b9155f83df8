// Fitting spheres to a soft body's tree, for the search against rigid bodies. A modal solid's follow from its modal
// coordinates, so none are stored.
#include "soft/contact/obstacles.h"

static SoftSphere join_spheres(SoftSphere a, SoftSphere b)
{
    double distance = dvec3_distance(a.center, b.center), radius = (distance + a.radius + b.radius) / 2;
    if (radius <= maxd(a.radius, b.radius))
        return a.radius > b.radius ? a : b;
    return (SoftSphere){dvec3_lerp(a.center, b.center, (radius - a.radius) / distance), radius};
}

static SoftSphere leaf_sphere(const SoftBody *body, IndexRun points)
{
    assert(points.count > 0);
    const uint32_t *indices = body->model->tree.points.items + points.first;
    Dvec3 low = body->view.points[indices[0]], high = low;
    for (uint32_t i = 1; i < points.count; i++) {
        low = dvec3_min(low, body->view.points[indices[i]]);
        high = dvec3_max(high, body->view.points[indices[i]]);
    }
    return (SoftSphere){dvec3_lerp(low, high, 0.5), dvec3_distance(low, high) / 2};
}

double obstacles_fit(SoftBody *body)
{
    assert(body->spheres.count == body->model->tree.nodes.count);
    const carom_soft_model *model = body->model;
    const Dvec3 *velocities = body->view.velocities;
    if (model->kind == SOFT_MODAL) {
        SoftSphere rest = model->modes.spheres[0],
                   moved = modes_sphere(&model->modes, 0, modal_coordinates(velocities));
        return dvec3_distance(rest.center, moved.center) + moved.radius - rest.radius +
               dvec3_length(velocities[MODAL_ROTATION]) * (dvec3_length(rest.center) + rest.radius);
    }
    SoftSphere *spheres = body->spheres.items;
    for (uint32_t i = model->tree.nodes.count; i--;) {
        const FeatureNode *node = &model->tree.nodes.items[i];
        spheres[i] = node->right ? join_spheres(spheres[i + 1], spheres[node->right]) : leaf_sphere(body, node->points);
    }
    double squared = 0;
    for (uint32_t i = 1; i < model->node_count; i++)
        squared = maxd(squared, dvec3_length_squared(dvec3_sub(velocities[i], velocities[0])));
    return sqrt(squared);
}
