// Putting a soft body where its points say, and reading its points back. A solid's nodes are fitted to them.
#pragma once

#include "soft/state/state.h"

// Either array may be NULL, for the model at rest or at a standstill. `velocity` is added to every point's.
void soft_place(const SoftView *view, const Dvec3 *points, const Dvec3 *velocities, Dvec3 velocity);

// Brings a solid's points up to date with its nodes.
void soft_follow_nodes(const SoftView *view);

void soft_point_velocities(const SoftView *view, Dvec3 *velocities);

// A modal solid's coordinates, or their rates, within its nodes or velocities.
static inline double *modal_amounts(const Dvec3 *field)
{
    return (double *)(field + MODAL_AMOUNTS);
}

// From a modal solid's centre to a point, in its own frame.
static inline Dvec3 modal_arm(const SoftView *view, uint32_t point)
{
    const SoftModes *modes = &view->model->modes;
    return dvec3_add(view->model->rest[point], modes_combine(modes, modes->shapes, point, modal_amounts(view->nodes)));
}

// Turns a rotation further by a small rotation vector.
static inline Dquat rotated_by(Dquat rotation, Dvec3 rotation_vector)
{
    return dquat_unit(dquat_multiply(
        (Dquat){rotation_vector.x, rotation_vector.y, rotation_vector.z, 2 - dvec3_length_squared(rotation_vector) / 6},
        rotation));
}
