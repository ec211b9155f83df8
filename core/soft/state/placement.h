// Putting a soft body where its points say, and reading its points back. A solid's nodes are fitted to them.
#pragma once

#include "soft/state/state.h"

// Either array may be NULL, for the model at rest or at a standstill. `velocity` is added to every point's.
void soft_place(const soft_view *view, const dvec3 *points, const dvec3 *velocities, dvec3 velocity);

// Brings a solid's points up to date with its nodes.
void soft_follow_nodes(const soft_view *view);

void soft_point_velocities(const soft_view *view, dvec3 *velocities);

// A modal solid's coordinates, or their rates, within its nodes or velocities.
static inline double *modal_amounts(const dvec3 *field)
{
    return (double *)(field + MODAL_AMOUNTS);
}

// From a modal solid's centre to a point, in its own frame.
static inline dvec3 modal_arm(const soft_view *view, uint32_t point)
{
    const soft_modes *modes = &view->model->modes;
    return dvec3_add(view->model->rest[point], modes_combine(modes, modes->shapes, point, modal_amounts(view->nodes)));
}

// Turns a rotation further by a small rotation vector.
static inline dquat rotated_by(dquat rotation, dvec3 rotation_vector)
{
    return dquat_unit(dquat_multiply(
        (dquat){rotation_vector.x, rotation_vector.y, rotation_vector.z, 2 - dvec3_length_squared(rotation_vector) / 6},
        rotation));
}
