// The explicit integrators, for any kind of body.
#include "soft/contact/attachments.h"
#include "soft/model/linear.h"
#include "soft/motion/motion.h"

// A Runge-Kutta method in which each stage follows from the one before it alone.
typedef struct {
    int stage_count;
    double times[4], weights[4];
} Tableau;

static const Tableau tableaus[] = {
    [CAROM_INTEGRATOR_EULER] = {1, {0}, {1}},
    [CAROM_INTEGRATOR_FORWARD_EULER] = {1, {0}, {1}},
    [CAROM_INTEGRATOR_MIDPOINT] = {2, {0, 0.5}, {0, 1}},
    [CAROM_INTEGRATOR_RK4] = {4, {0, 0.5, 0.5, 1}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}},
};

static void link_accelerations(const SoftBody *body, const Dvec3 *points, const Dvec3 *velocities, Dvec3 *result)
{
    const double *inverse_masses = body->inverse_masses.items;
    memset(result, 0, body->model->node_count * sizeof *result);
    array_each (const carom_spring, link, &body->model->links) {
        Dvec3 gap = dvec3_sub(points[link->b], points[link->a]), along = dvec3_unit_or(gap, (Dvec3){0});
        double tension = link->stiffness * (dvec3_dot(gap, along) - link->length) +
                         link->damping * dvec3_dot(dvec3_sub(velocities[link->b], velocities[link->a]), along);
        result[link->a] = dvec3_add_scaled(result[link->a], along, tension * inverse_masses[link->a]);
        result[link->b] = dvec3_add_scaled(result[link->b], along, -tension * inverse_masses[link->b]);
    }
    array_each (const SoftBend, bend, &body->model->bends) {
        Dvec3 force = dvec3_scale(bend_offset(bend, points), bend->stiffness);
        result[bend->a] = dvec3_add_scaled(result[bend->a], force, -inverse_masses[bend->a]);
        result[bend->b] = dvec3_add_scaled(result[bend->b], force, 2 * inverse_masses[bend->b]);
        result[bend->c] = dvec3_add_scaled(result[bend->c], force, -inverse_masses[bend->c]);
    }
}

static void accelerate(SoftBody *body, Dvec3 gravity, const Dvec3 *nodes, const Dvec3 *velocities, Dvec3 *result)
{
    SoftKind kind = body->model->kind;
    if (kind == SOFT_MODAL)
        modal_accelerations(body, nodes, velocities, result);
    else if (kind == SOFT_LATTICE)
        lattice_accelerations(body, nodes, velocities, result);
    else
        link_accelerations(body, nodes, velocities, result);
    for (uint32_t i = 0; i < (kind == SOFT_MODAL ? 1 : body->model->node_count); i++)
        if (soft_is_solid(body->model) || body->inverse_masses.items[i] > 0)
            result[i] = dvec3_add(result[i], gravity);
}

// Modal velocities are scaled by the root of the mass, so their limit is too.
static bool has_blown_up(const SoftBody *body)
{
    double limit = 2 * MAX_SOFT_SPEED * (body->model->kind == SOFT_MODAL ? maxd(sqrt(body->model->mass), 1) : 1);
    for (uint32_t i = 0; i < body->model->node_count; i++)
        if (!(dvec3_length_squared(body->view.velocities[i]) < limit * limit))
            return true;
    return false;
}

void explicit_begin(SoftBody *body, const SoftTick *tick)
{
    assert(is_explicit(body) && body->model->def.integrator < count_of(tableaus));
    assert(tableaus[body->model->def.integrator].stage_count > 0);
    uint32_t count = body->model->node_count;
    const Tableau *method = &tableaus[body->model->def.integrator];
    array_resize(&body->fields, 4 * count);
    array_resize(&body->pending_velocities, count);
    array_zero(&body->fields);
    array_zero(&body->pending_velocities);
    Dvec3 *nodes = body->fields.items, *velocities = nodes + count, *accelerations = velocities + count;
    Dvec3 *mean = accelerations + count, *change = body->pending_velocities.items, *state = body->view.velocities;
    for (int stage = 0; stage < method->stage_count; stage++) {
        double time = method->times[stage] * tick->substep;
        for (uint32_t i = 0; i < count; i++) {
            nodes[i] = dvec3_add_scaled(body->view.nodes[i], velocities[i], time);
            velocities[i] = dvec3_add_scaled(state[i], accelerations[i], time);
        }
        accelerate(body, tick->gravity, nodes, velocities, accelerations);
        field_add_scaled(mean, velocities, method->weights[stage], count);
        field_add_scaled(change, accelerations, method->weights[stage] * tick->substep, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        Dvec3 final = dvec3_add(state[i], change[i]);
        state[i] = body->model->def.integrator == CAROM_INTEGRATOR_EULER ? final : mean[i];
        change[i] = dvec3_sub(final, state[i]);
    }
    // An unstable body is removed at the end of the tick. Until then it stands still, so that it harms nothing.
    if (body->unstable || has_blown_up(body)) {
        body->unstable = true;
        memset(state, 0, count * sizeof *state);
        array_zero(&body->pending_velocities);
    }
}

void explicit_end(SoftBody *body)
{
    assert(is_explicit(body) && body->pending_velocities.count == body->model->node_count);
    field_add_scaled(body->view.velocities, body->pending_velocities.items, 1, body->model->node_count);
}
