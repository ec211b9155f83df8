// Solids. A lattice takes symplectic Euler steps within its stability limit, about the time that sound needs to cross a
// cell. For so few cells that is cheaper than an implicit solve, and it keeps the modulus true under contact. Modes are
// independent, so each takes an exact backward Euler step.
#include "soft/model/linear.h"
#include "soft/motion/motion.h"
#include "soft/motion/tuning.h"

uint32_t lattice_steps(const SoftLattice *lattice, double substep)
{
    return (uint32_t)clampd(ceil(lattice->top_frequency * substep / STABLE_OMEGA_H), 1, MAX_LATTICE_STEPS);
}

// The stiffness is scaled so that the fastest vibration has `frequency`. The damping is Rayleigh's, in proportion to
// stiffness: β = 2·ζ / ω.
static void accelerate_lattice(SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, double frequency,
                               Dvec3 *accelerations)
{
    assert(body->model->kind == SOFT_LATTICE && body->model->rotation_count == body->model->lattice.cells.count);
    const SoftLattice *lattice = &body->model->lattice;
    double softening = frequency * frequency / (lattice->top_frequency * lattice->top_frequency);
    lattice_forces(lattice, nodes, velocities, 2 * LATTICE_DAMPING_RATIO / frequency, body->view.rotations,
                   accelerations);
    for (uint32_t i = 0; i < lattice->nodes.count; i++)
        accelerations[i] = dvec3_scale(accelerations[i], softening * lattice->inverse_masses[i]);
}

void lattice_accelerations(SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, Dvec3 *accelerations)
{
    accelerate_lattice(body, nodes, velocities, body->model->lattice.top_frequency, accelerations);
}

// A solid that is too stiff for the steps that it was given is as stiff as they allow.
void lattice_advance(SoftBody *body, const SoftTick *tick)
{
    uint32_t count = body->model->node_count;
    Dvec3 *velocities = body->view.velocities, *accelerations = body->previous.items;
    if (!is_explicit(body)) {
        double frequency = mind(body->model->lattice.top_frequency,
                                STABLE_OMEGA_H * minu(body->view.record->steps, MAX_LATTICE_STEPS) / tick->substep);
        accelerate_lattice(body, body->view.nodes, velocities, frequency, accelerations);
        for (uint32_t i = 0; i < count; i++)
            velocities[i] = dvec3_add_scaled(velocities[i], dvec3_add(accelerations[i], tick->gravity), body->step);
    }
    field_add_scaled(body->view.nodes, velocities, body->step, count);
}

void modal_accelerations(const SoftBody *body, const Dvec3 *nodes, const Dvec3 *velocities, Dvec3 *accelerations)
{
    assert(body->model->kind == SOFT_MODAL);
    const SoftModes *modes = &body->model->modes;
    accelerations[MODAL_CENTER] = accelerations[MODAL_ROTATION] = (Dvec3){0};
    for (uint32_t k = 0; k < modes->width; k++)
        modal_coordinates(accelerations)[k] =
            -modes->stiffnesses[k] * modal_coordinates(nodes)[k] - MODAL_DAMPING * modal_coordinates(velocities)[k];
}

static Dmat3 in_world_axes(Dmat3 tensor, Dmat3 axes)
{
    return dmat3_multiply(dmat3_multiply(axes, tensor), dmat3_transpose(axes));
}

// Rotates a modal solid, and keeps its angular momentum.
static void rotate_modal(SoftBody *body, Dvec3 turn)
{
    const SoftModes *modes = &body->model->modes;
    Dquat *rotation = body->view.rotations;
    Dvec3 *angular_velocity = &body->view.velocities[MODAL_ROTATION];
    Dvec3 momentum = dquat_rotate(*rotation, dmat3_apply(modes->inertia, dquat_unrotate(*rotation, *angular_velocity)));
    *rotation = rotated_by(*rotation, turn);
    body->view.nodes[MODAL_ROTATION] = (Dvec3){0};
    body->axes = dmat3_from_rotation(*rotation);
    body->inverse_inertia = in_world_axes(modes->inverse_inertia, body->axes);
    *angular_velocity = dmat3_apply(body->inverse_inertia, momentum);
}

// Backward Euler on q″ + c·q′ + ω²·q = 0 gives each mode the effective inverse mass 1 / (1 + h·c + h²·ω²).
void modal_update_frame(SoftBody *body)
{
    assert(body->model->kind == SOFT_MODAL && body->step > 0);
    assert(body->model->modes.width <= body->inverse_masses.count);
    const SoftModes *modes = &body->model->modes;
    rotate_modal(body, body->view.nodes[MODAL_ROTATION]);
    for (uint32_t k = 0; k < modes->width; k++)
        body->inverse_masses.items[k] =
            is_explicit(body) ? 1 : 1 / (1 + body->step * (MODAL_DAMPING + body->step * modes->stiffnesses[k]));
}

void modal_advance(SoftBody *body, const SoftTick *tick)
{
    assert(body->model->kind == SOFT_MODAL);
    const SoftModes *modes = &body->model->modes;
    Dvec3 *nodes = body->view.nodes, *velocities = body->view.velocities;
    double step = body->step, *coordinates = modal_coordinates(nodes), *rates = modal_coordinates(velocities);
    if (!is_explicit(body)) {
        velocities[MODAL_CENTER] = dvec3_add_scaled(velocities[MODAL_CENTER], tick->gravity, step);
        for (uint32_t k = 0; k < modes->count; k++)
            rates[k] = (rates[k] - step * modes->stiffnesses[k] * coordinates[k]) * body->inverse_masses.items[k];
    }
    for (uint32_t k = 0; k < modes->count; k++)
        coordinates[k] += step * rates[k];
    nodes[MODAL_CENTER] = dvec3_add_scaled(nodes[MODAL_CENTER], velocities[MODAL_CENTER], step);

    // Rotating by the angular velocity at the middle of the step keeps the energy of a tumbling body.
    Dvec3 angular_velocity = velocities[MODAL_ROTATION];
    Dvec3 momentum = dmat3_apply(in_world_axes(modes->inertia, body->axes), angular_velocity);
    Dvec3 middle = dvec3_add_scaled(
        angular_velocity, dmat3_apply(body->inverse_inertia, dvec3_cross(momentum, angular_velocity)), step / 2);
    rotate_modal(body, dvec3_add_scaled(nodes[MODAL_ROTATION], limited(middle, 1 / step), step));
}
