#include "soft/contact/pulls.h"

#include "soft/state/surface_point.h"

static const double pull_rate = 15, fastest_pull = 10; // a second, and m/s
static const double strongest_pull = 40;               // m/s², on all that hangs from the grab
static const double handful = 0.3;                     // of the size of a lattice

void pulls_add(SoftBody *body, const SoftGrab *grab, const SoftClock *clock)
{
    double mass = body->model->mass;
    array_each (const SoftTie, tie, &body->ties) {
        double inverse_mass = dvec3_largest(tie->obstacle->inverse_mass) * tie->sharers;
        mass += inverse_mass > 0 ? 1 / inverse_mass : 0;
    }
    SoftSurfacePoint surface_point = surface_point_at(body, grab->point);
    Dvec3 way = dvec3_sub(dvec3_sub(grab->target, grab->offset), surface_point_position(&surface_point));
    Dvec3 velocity = limited(dvec3_scale(way, mind(pull_rate, 1 / clock->substep)), fastest_pull);
    array_push(&body->pulls, (SoftPull){grab->point, velocity, strongest_pull * mass});
}

// How firmly the hand holds a node.
static double grip_on(const carom_soft_model *model, uint32_t node, Dvec3 hand)
{
    double reach = maxd(handful * model->size, 2 * dvec3_length(model->lattice.half));
    return maxd(1 - dvec3_length_squared(dvec3_sub(model->lattice.nodes.items[node], hand)) / (reach * reach), 0);
}

// A lattice that hung by one point would be drawn out into a spike, so it is taken by the handful.
static void pull_handful(SoftBody *body, const SoftPull *pull)
{
    const carom_soft_model *model = body->model;
    Dvec3 hand = embedded_value(&model->lattice.points[pull->point], model->lattice.nodes.items), momentum = {0};
    double mass = 0, response = 0;
    for (uint32_t i = 0; i < model->node_count; i++) {
        double grip = grip_on(model, i, hand), held = grip * model->lattice.masses[i];
        momentum = dvec3_add_scaled(momentum, body->view.velocities[i], held);
        mass += held;
        response += held * grip;
    }
    Dvec3 change =
        limited(dvec3_scale(dvec3_sub(dvec3_scale(pull->velocity, mass), momentum), 1 / (response + DBL_MIN)),
                pull->force * body->step / (mass + DBL_MIN));
    for (uint32_t i = 0; i < model->node_count; i++) {
        Dvec3 own = dvec3_scale(change, grip_on(model, i, hand));
        body->view.velocities[i] = dvec3_add(body->view.velocities[i], own);
        body->view.nodes[i] = dvec3_add_scaled(body->view.nodes[i], own, body->step);
    }
}

void pulls_solve(SoftBody *body)
{
    array_each (const SoftPull, pull, &body->pulls) {
        SoftSurfacePoint surface_point = surface_point_at(body, pull->point);
        double mobility = surface_point_mobility_bound(&surface_point);
        if (body->model->kind == SOFT_LATTICE)
            pull_handful(body, pull);
        else if (mobility > 0)
            surface_point_push(
                &surface_point,
                limited(dvec3_scale(dvec3_sub(pull->velocity, surface_point_velocity(&surface_point)), 1 / mobility),
                        pull->force * body->step));
    }
}
