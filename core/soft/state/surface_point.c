#include "soft/state/surface_point.h"

#include "soft/model/tuning.h"

static Dvec3 lattice_blend(const SoftSurfacePoint *surface_point, const Dvec3 *field)
{
    assert(surface_point->body->model->kind == SOFT_LATTICE);
    const EmbeddedPoint *points = surface_point->body->model->lattice.points;
    Dvec3 sum = {0};
    for (uint32_t i = 0; i < surface_point->feature.count; i++)
        sum = dvec3_add_scaled(sum, embedded_value(&points[surface_point->feature.points[i]], field),
                               surface_point->weights[i]);
    return sum;
}

static Dvec3 modal_blend(const SoftSurfacePoint *surface_point, const Dvec3 *field)
{
    assert(surface_point->body->model->kind == SOFT_MODAL);
    const SoftModes *modes = &surface_point->body->model->modes;
    Dvec3 sum = {0};
    for (uint32_t i = 0; i < surface_point->feature.count; i++)
        sum = dvec3_add_scaled(
            sum, modes_combine(modes, modes->shapes, surface_point->feature.points[i], modal_coordinates(field)),
            surface_point->weights[i]);
    return sum;
}

void surface_points_begin(SoftBody *body)
{
    if (body->model->kind != SOFT_MODAL) {
        soft_update_points(&body->view);
        return;
    }
    body->axes = dmat3_from_rotation(*body->view.rotations);
    array_resize(&body->arms, body->model->point_count);
    array_resize(&body->known_arms, body->model->point_count);
    array_zero(&body->known_arms);
}

static Dvec3 starting_arm(SoftBody *body, uint32_t point)
{
    assert(point < body->known_arms.count);
    if (!body->known_arms.items[point])
        body->arms.items[point] = modal_arm(&body->view, point);
    body->known_arms.items[point] = true;
    return body->arms.items[point];
}

Dvec3 modal_starting_point(SoftBody *body, uint32_t point)
{
    return dvec3_add(body->view.nodes[MODAL_CENTER], dmat3_apply(body->axes, starting_arm(body, point)));
}

// From a modal solid's centre to the surface point, in world axes. It is only a lever arm, so it need not follow the
// deformation within a substep.
static Dvec3 surface_point_arm(const SoftSurfacePoint *surface_point)
{
    Dvec3 sum = {0};
    for (uint32_t i = 0; i < surface_point->feature.count; i++)
        sum = dvec3_add_scaled(sum, starting_arm(surface_point->body, surface_point->feature.points[i]),
                               surface_point->weights[i]);
    return dmat3_apply(surface_point->body->axes, sum);
}

Dvec3 solid_surface_point_position(const SoftSurfacePoint *surface_point)
{
    const SoftBody *body = surface_point->body;
    const Dvec3 *nodes = body->view.nodes;
    if (body->model->kind == SOFT_LATTICE)
        return lattice_blend(surface_point, nodes);
    Dvec3 arm = dmat3_apply(body->axes, dvec3_add(surface_point_blend(surface_point, body->model->rest),
                                                  modal_blend(surface_point, nodes)));
    return dvec3_add(nodes[MODAL_CENTER], dvec3_add(arm, dvec3_cross(nodes[MODAL_ROTATION], arm)));
}

Dvec3 solid_surface_point_velocity(const SoftSurfacePoint *surface_point)
{
    const Dvec3 *velocities = surface_point->body->view.velocities;
    if (surface_point->body->model->kind == SOFT_LATTICE)
        return lattice_blend(surface_point, velocities);
    Dvec3 rigid =
        dvec3_add(velocities[MODAL_CENTER], dvec3_cross(velocities[MODAL_ROTATION], surface_point_arm(surface_point)));
    return dvec3_add(rigid, dmat3_apply(surface_point->body->axes, modal_blend(surface_point, velocities)));
}

static void push_node(const SoftBody *body, uint32_t node, Dvec3 change)
{
    assert(node < body->model->node_count);
    body->view.velocities[node] = dvec3_add(body->view.velocities[node], change);
    body->view.nodes[node] = dvec3_add_scaled(body->view.nodes[node], change, body->step);
}

static void push_modes(const SoftBody *body, uint32_t point, Dvec3 impulse)
{
    assert(point < body->model->point_count);
    assert(body->model->modes.width % 2 == 0 && body->model->modes.width <= body->inverse_masses.count);
    size_t width = body->model->modes.width;
    const double *restrict x = body->model->modes.shapes + 3 * width * point, *restrict gains =
                                                                                  body->inverse_masses.items;
    double *restrict coordinates = modal_coordinates(body->view.nodes), *restrict rates =
                                                                            modal_coordinates(body->view.velocities);
    double step = body->step;
    for (size_t pair = 0; pair < width; pair += 2) {
        double changes[2];
        for (size_t lane = 0, k = pair; lane < 2; lane++, k++)
            changes[lane] = gains[k] * (x[k] * impulse.x + x[width + k] * impulse.y + x[2 * width + k] * impulse.z);
        for (size_t lane = 0; lane < 2; lane++)
            rates[pair + lane] += changes[lane];
        for (size_t lane = 0; lane < 2; lane++)
            coordinates[pair + lane] += changes[lane] * step;
    }
}

void solid_surface_point_push(const SoftSurfacePoint *surface_point, Dvec3 impulse)
{
    assert(soft_is_solid(surface_point->body->model));
    assert(surface_point->body->step > 0);
    const SoftBody *body = surface_point->body;
    const carom_soft_model *model = body->model;
    if (model->kind == SOFT_MODAL) {
        push_node(body, MODAL_CENTER, dvec3_scale(impulse, 1 / model->mass));
        push_node(body, MODAL_ROTATION,
                  dmat3_apply(body->inverse_inertia, dvec3_cross(surface_point_arm(surface_point), impulse)));
        Dvec3 own = dmat3_apply_transposed(body->axes, impulse);
        for (uint32_t i = 0; i < surface_point->feature.count; i++)
            push_modes(body, surface_point->feature.points[i], dvec3_scale(own, surface_point->weights[i]));
        return;
    }
    for (uint32_t i = 0; i < surface_point->feature.count; i++) {
        const EmbeddedPoint *point = &model->lattice.points[surface_point->feature.points[i]];
        for (int k = 0; k < 8; k++) {
            double share = surface_point->weights[i] * point->weights[k];
            if (share != 0)
                push_node(body, point->nodes[k],
                          dvec3_scale(impulse, share * model->lattice.inverse_masses[point->nodes[k]]));
        }
    }
}

double surface_point_inverse_mass(const SoftSurfacePoint *surface_point, Dvec3 direction)
{
    const SoftBody *body = surface_point->body;
    if (body->model->kind != SOFT_MODAL)
        return surface_point_inverse_mass_bound(surface_point);
    const SoftModes *modes = &body->model->modes;
    Dvec3 lever = dvec3_cross(surface_point_arm(surface_point), direction),
          own = dmat3_apply_transposed(body->axes, direction);
    double sum = 1 / body->model->mass + dvec3_dot(lever, dmat3_apply(body->inverse_inertia, lever));
    for (uint32_t i = 0; i < surface_point->feature.count; i++) {
        for (uint32_t k = 0; k < modes->count; k++) {
            double along = dvec3_dot(own, mode_at(modes, modes->shapes, surface_point->feature.points[i], k));
            sum += surface_point->weights[i] * body->inverse_masses.items[k] * along * along;
        }
    }
    return sum;
}

// The trace of the 3 × 3 inverse mass bounds its largest eigenvalue. Translation is the same in every direction, so it
// counts once and not three times.
static double modal_inverse_mass_bound(const SoftSurfacePoint *surface_point)
{
    const SoftBody *body = surface_point->body;
    const SoftModes *modes = &body->model->modes;
    Dvec3 arm = surface_point_arm(surface_point);
    Dmat3 inverse = body->inverse_inertia;
    double sum = 1 / body->model->mass + (inverse.x.x + inverse.y.y + inverse.z.z) * dvec3_length_squared(arm) -
                 dvec3_dot(arm, dmat3_apply(inverse, arm));
    for (uint32_t i = 0; i < surface_point->feature.count; i++)
        for (uint32_t k = 0; k < modes->count; k++)
            sum += surface_point->weights[i] * body->inverse_masses.items[k] *
                   dvec3_length_squared(mode_at(modes, modes->shapes, surface_point->feature.points[i], k));
    return sum;
}

double surface_point_inverse_mass_bound(const SoftSurfacePoint *surface_point)
{
    const SoftBody *body = surface_point->body;
    if (body->model->kind == SOFT_MODAL)
        return modal_inverse_mass_bound(surface_point);
    double sum = 0;
    for (uint32_t i = 0; i < surface_point->feature.count; i++) {
        uint32_t point = surface_point->feature.points[i];
        double weight = surface_point->weights[i];
        // Independent points give Σ weight²·w. Points in a lattice share nodes and may move as one, so they give Σ
        // weight·w.
        sum += weight * (body->model->kind == SOFT_LATTICE ? body->model->lattice.points[point].inverse_mass
                                                           : weight * body->inverse_masses.items[point]);
    }
    // Next to a pinned corner, the free corners would have to move without bound to move the surface point.
    bool levered = sum > 0 && surface_point->feature.count > 1 && !soft_is_solid(body->model);
    return levered ? maxd(sum, MIN_INVERSE_MASS * body->model->point_count / body->model->mass) : sum;
}
