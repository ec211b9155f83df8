// Reading and pushing a place on a soft body, whatever carries it. A push changes the velocity, and the position by as
// much as that would have done over the step.
#pragma once

#include "soft/state/body.h"

static inline SoftSurfacePoint surface_point_at(SoftBody *body, uint32_t point)
{
    return (SoftSurfacePoint){body, {1, {point, point, point}}, {1}};
}

// Must come first whenever the nodes have moved, and before any site is pushed.
void surface_points_begin(SoftBody *body);

// Where a point was then. A modal solid's are worked out only when they are asked for.
Dvec3 modal_starting_point(SoftBody *body, uint32_t point);

static inline Dvec3 starting_point(SoftBody *body, uint32_t point)
{
    return body->model->kind == SOFT_MODAL ? modal_starting_point(body, point) : body->view.points[point];
}

Dvec3 solid_surface_point_position(const SoftSurfacePoint *surface_point);
Dvec3 solid_surface_point_velocity(const SoftSurfacePoint *surface_point);
void solid_surface_point_push(const SoftSurfacePoint *surface_point, Dvec3 impulse);

static inline Dvec3 surface_point_blend(const SoftSurfacePoint *surface_point, const Dvec3 *values)
{
    Dvec3 sum = dvec3_scale(values[surface_point->part.points[0]], surface_point->weights[0]);
    for (uint32_t i = 1; i < surface_point->part.count; i++)
        sum = dvec3_add_scaled(sum, values[surface_point->part.points[i]], surface_point->weights[i]);
    return sum;
}

static inline Dvec3 surface_point_position(const SoftSurfacePoint *surface_point)
{
    return soft_is_solid(surface_point->body->model)
               ? solid_surface_point_position(surface_point)
               : surface_point_blend(surface_point, surface_point->body->view.nodes);
}

static inline Dvec3 surface_point_velocity(const SoftSurfacePoint *surface_point)
{
    return soft_is_solid(surface_point->body->model)
               ? solid_surface_point_velocity(surface_point)
               : surface_point_blend(surface_point, surface_point->body->view.velocities);
}

// Shares a change among the points by their inverse masses. Not for a solid.
static inline void surface_point_add(const SoftSurfacePoint *surface_point, Dvec3 *values, Dvec3 change)
{
    for (uint32_t i = 0; i < surface_point->part.count; i++) {
        uint32_t point = surface_point->part.points[i];
        values[point] = dvec3_add_scaled(values[point], change,
                                         surface_point->weights[i] * surface_point->body->inverse_masses.items[point]);
    }
}

static inline void surface_point_push(const SoftSurfacePoint *surface_point, Dvec3 impulse)
{
    SoftBody *body = surface_point->body;
    if (soft_is_solid(body->model)) {
        solid_surface_point_push(surface_point, impulse);
    } else {
        surface_point_add(surface_point, body->view.velocities, impulse);
        surface_point_add(surface_point, body->view.nodes, dvec3_scale(impulse, body->step));
    }
}

// The change of velocity along a unit direction, for a unit impulse along it. It errs high, which is safe.
double surface_point_mobility(const SoftSurfacePoint *surface_point, Dvec3 direction);

// The same along any direction.
double surface_point_mobility_bound(const SoftSurfacePoint *surface_point);
