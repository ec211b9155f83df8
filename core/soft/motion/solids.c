// Solids. A lattice is stepped as finely as sound crosses its cells, which for so few cells is cheaper than solving for
// a long step, and keeps its modulus true where it is pressed. Modes are independent, so each is solved exactly.
#include "soft/model/linear.h"
#include "soft/motion/motion.h"

enum { MOST_LATTICE_STEPS = 128 };
static const double stable_omega_h =
    1.4;                                // the fastest vibration's angle in a step; with the damping, 1.56 is the limit
static const double top_damping = 0.25; // of that vibration, against critical; slower ones have less in proportion
static const double modal_damping = 1;  // a second

uint32_t lattice_steps(const SoftLattice *lattice, double substep)
{
    return (uint32_t)clampd(ceil(lattice->top_frequency * substep / stable_omega_h), 1, MOST_LATTICE_STEPS);
}

static void accelerate_lattice(SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, double frequency,
                               Dvec3 *accelerations)
{
    const SoftLattice *lattice = &body->model->lattice;
    double softening = frequency * frequency / (lattice->top_frequency * lattice->top_frequency);
    lattice_forces(lattice, nodes, velocities, 2 * top_damping / frequency, body->view.rotations, accelerations);
    for (uint32_t i = 0; i < lattice->nodes.count; i++)
        accelerations[i] = dvec3_scale(accelerations[i], softening * lattice->inverse_masses[i]);
}

void lattice_accelerations(SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, Dvec3 *accelerations)
{
    accelerate_lattice(body, nodes, velocities, body->model->lattice.top_frequency, accelerations);
}

// A solid that is too stiff for the steps that it was given is as stiff as they allow.
void lattice_advance(SoftBody *body, const SoftClock *clock)
{
    uint32_t count = body->model->node_count;
    Dvec3 *velocities = body->view.velocities, *accelerations = body->previous.items;
    if (!is_explicit(body)) {
        double frequency = mind(body->model->lattice.top_frequency,
                                stable_omega_h * minu(body->view.record->steps, MOST_LATTICE_STEPS) / clock->substep);
        accelerate_lattice(body, body->view.nodes, velocities, frequency, accelerations);
        for (uint32_t i = 0; i < count; i++)
            velocities[i] = dvec3_add_scaled(velocities[i], dvec3_add(accelerations[i], clock->gravity), body->step);
    }
    field_add_scaled(body->view.nodes, velocities, body->step, count);
}

void modal_accelerations(const SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, Dvec3 *accelerations)
{
    const SoftModes *modes = &body->model->modes;
    accelerations[MODAL_CENTER] = accelerations[MODAL_ROTATION] = (Dvec3){0};
    for (uint32_t k = 0; k < modes->width; k++)
        modal_amounts(accelerations)[k] =
            -modes->stiffnesses[k] * modal_amounts(nodes)[k] - modal_damping * modal_amounts(velocities)[k];
}

static Dmat3 in_world_axes(Dmat3 tensor, Dmat3 axes)
{
    return dmat3_multiply(dmat3_multiply(axes, tensor), dmat3_transpose(axes));
}

// Turns it, keeping its angular momentum.
static void turn_modal(SoftBody *body, Dvec3 turn)
{
    const SoftModes *modes = &body->model->modes;
    Dquat *rotation = body->view.rotations;
    Dvec3 *spin = &body->view.velocities[MODAL_ROTATION];
    Dvec3 momentum = dquat_rotate(*rotation, dmat3_apply(modes->inertia, dquat_unrotate(*rotation, *spin)));
    *rotation = rotated_by(*rotation, turn);
    body->view.nodes[MODAL_ROTATION] = (Dvec3){0};
    body->axes = dmat3_from_rotation(*rotation);
    body->inverse_inertia = in_world_axes(modes->inverse_inertia, body->axes);
    *spin = dmat3_apply(body->inverse_inertia, momentum);
}

void modal_settle(SoftBody *body)
{
    const SoftModes *modes = &body->model->modes;
    turn_modal(body, body->view.nodes[MODAL_ROTATION]);
    for (uint32_t k = 0; k < modes->width; k++)
        body->inverse_masses.items[k] =
            is_explicit(body) ? 1 : 1 / (1 + body->step * (modal_damping + body->step * modes->stiffnesses[k]));
}

void modal_advance(SoftBody *body, const SoftClock *clock)
{
    const SoftModes *modes = &body->model->modes;
    Dvec3 *nodes = body->view.nodes, *velocities = body->view.velocities;
    double step = body->step, *amounts = modal_amounts(nodes), *rates = modal_amounts(velocities);
    if (!is_explicit(body)) {
        velocities[MODAL_CENTER] = dvec3_add_scaled(velocities[MODAL_CENTER], clock->gravity, step);
        for (uint32_t k = 0; k < modes->count; k++)
            rates[k] = (rates[k] - step * modes->stiffnesses[k] * amounts[k]) * body->inverse_masses.items[k];
    }
    for (uint32_t k = 0; k < modes->count; k++)
        amounts[k] += step * rates[k];
    nodes[MODAL_CENTER] = dvec3_add_scaled(nodes[MODAL_CENTER], velocities[MODAL_CENTER], step);

    // Turning by the spin at the middle of the step keeps the energy of a tumble.
    Dvec3 spin = velocities[MODAL_ROTATION];
    Dvec3 momentum = dmat3_apply(in_world_axes(modes->inertia, body->axes), spin);
    Dvec3 middle = dvec3_add_scaled(spin, dmat3_apply(body->inverse_inertia, dvec3_cross(momentum, spin)), step / 2);
    turn_modal(body, dvec3_add_scaled(nodes[MODAL_ROTATION], limited(middle, 1 / step), step));
}
