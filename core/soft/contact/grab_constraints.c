#include "soft/contact/grab_constraints.h"

#include "soft/contact/tuning.h"
#include "soft/state/surface_point.h"

void grab_constraints_add(SoftBody *body, const SoftGrab *grab, const SoftTick *tick)
{
    assert(grab->id == body->view.record->id);
    double mass = body->model->mass;
    array_each (const Attachment, attachment, &body->attachments) {
        double inverse_mass = dvec3_largest(attachment->obstacle->inverse_mass) * attachment->share_count;
        mass += inverse_mass > 0 ? 1 / inverse_mass : 0;
    }
    SoftSurfacePoint surface_point = surface_point_at(body, grab->point);
    Dvec3 way = dvec3_sub(dvec3_sub(grab->target, grab->offset), surface_point_position(&surface_point));
    Dvec3 velocity = limited(dvec3_scale(way, mind(GRAB_RATE, 1 / tick->substep)), MAX_GRAB_SPEED);
    array_push(&body->grabs, (GrabConstraint){grab->point, velocity, MAX_GRAB_ACCELERATION * mass});
}

// The weight of a node in a grab: 1 − (d / reach)² at a rest distance d from the grabbed point, and 0 beyond.
static double grab_weight(const carom_soft_model *model, uint32_t node, Dvec3 grabbed)
{
    double reach = maxd(GRAB_RADIUS * model->size, 2 * dvec3_length(model->lattice.half));
    return maxd(1 - dvec3_length_squared(dvec3_sub(model->lattice.nodes.items[node], grabbed)) / (reach * reach), 0);
}

// A lattice that hung by one point would be drawn into a spike, so the grab drives the weighted mean velocity of the
// nodes around it.
static void solve_lattice_grab(SoftBody *body, const GrabConstraint *grab)
{
    assert(body->model->kind == SOFT_LATTICE && grab->point < body->model->point_count);
    const carom_soft_model *model = body->model;
    Dvec3 grabbed = embedded_value(&model->lattice.points[grab->point], model->lattice.nodes.items), momentum = {0};
    double mass = 0, response = 0;
    for (uint32_t i = 0; i < model->node_count; i++) {
        double weight = grab_weight(model, i, grabbed), held = weight * model->lattice.masses[i];
        momentum = dvec3_add_scaled(momentum, body->view.velocities[i], held);
        mass += held;
        response += held * weight;
    }
    Dvec3 change =
        limited(dvec3_scale(dvec3_sub(dvec3_scale(grab->velocity, mass), momentum), 1 / (response + DBL_MIN)),
                grab->force * body->step / (mass + DBL_MIN));
    for (uint32_t i = 0; i < model->node_count; i++) {
        Dvec3 own = dvec3_scale(change, grab_weight(model, i, grabbed));
        body->view.velocities[i] = dvec3_add(body->view.velocities[i], own);
        body->view.nodes[i] = dvec3_add_scaled(body->view.nodes[i], own, body->step);
    }
}

void grab_constraints_solve(SoftBody *body)
{
    array_each (const GrabConstraint, grab, &body->grabs) {
        SoftSurfacePoint surface_point = surface_point_at(body, grab->point);
        double inverse_mass = surface_point_inverse_mass_bound(&surface_point);
        if (body->model->kind == SOFT_LATTICE)
            solve_lattice_grab(body, grab);
        else if (inverse_mass > 0)
            surface_point_push(&surface_point,
                               limited(dvec3_scale(dvec3_sub(grab->velocity, surface_point_velocity(&surface_point)),
                                                   1 / inverse_mass),
                                       grab->force * body->step));
    }
}
