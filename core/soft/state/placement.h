// Placing a soft body by its points, and reading its points back. A solid's nodes are fitted to the points by least
// squares.
#pragma once

#include "soft/state/state.h"

// Either array may be NULL, for the model at rest or at a standstill. `velocity` is added to every point's.
void soft_place(const SoftView *view, const Dvec3 *points, const Dvec3 *velocities, Dvec3 velocity);

// Computes a solid's points from its nodes. It does nothing for other kinds, whose nodes are their points.
void soft_update_points(const SoftView *view);

void soft_point_velocities(const SoftView *view, Dvec3 *velocities);

// A modal solid's coordinates, or their rates, within its nodes or velocities.
static inline double *modal_coordinates(const Dvec3 *field)
{
    return (double *)(field + MODAL_COORDINATES);
}

// From a modal solid's centre to a point, in its own frame.
static inline Dvec3 modal_arm(const SoftView *view, uint32_t point)
{
    assert(view->model->kind == SOFT_MODAL && point < view->model->point_count);
    const SoftModes *modes = &view->model->modes;
    return dvec3_add(view->model->rest[point],
                     modes_combine(modes, modes->shapes, point, modal_coordinates(view->nodes)));
}

// Applies a small rotation vector θ after a rotation. The quaternion (θ, 2 − |θ|²/6) has the right angle to third
// order, and needs no trigonometry.
static inline Dquat rotated_by(Dquat rotation, Dvec3 rotation_vector)
{
    return dquat_unit(dquat_multiply(
        (Dquat){rotation_vector.x, rotation_vector.y, rotation_vector.z, 2 - dvec3_length_squared(rotation_vector) / 6},
        rotation));
}
