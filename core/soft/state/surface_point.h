// Reading and pushing a surface point, whether points, a lattice or modes carry it. An impulse P changes the velocity
// by w·P and the position by w·P·h, for inverse mass w and step h, as if it had acted from the start of the step.
#pragma once

#include "soft/state/body.h"

static inline SoftSurfacePoint surface_point_at(SoftBody *body, uint32_t point)
{
    assert(point < body->model->point_count);
    return (SoftSurfacePoint){body, {1, {point, point, point}}, {1}};
}

// Call it after the nodes have moved, and before any surface point is read or pushed.
void surface_points_begin(SoftBody *body);

// Where a point was at the last surface_points_begin. A modal solid's are computed only on demand.
Dvec3 modal_starting_point(SoftBody *body, uint32_t point);

static inline Dvec3 starting_point(SoftBody *body, uint32_t point)
{
    assert(point < body->model->point_count);
    return body->model->kind == SOFT_MODAL ? modal_starting_point(body, point) : body->view.points[point];
}

Dvec3 solid_surface_point_position(const SoftSurfacePoint *surface_point);
Dvec3 solid_surface_point_velocity(const SoftSurfacePoint *surface_point);
void solid_surface_point_push(const SoftSurfacePoint *surface_point, Dvec3 impulse);

static inline Dvec3 surface_point_blend(const SoftSurfacePoint *surface_point, const Dvec3 *values)
{
    assert(surface_point->feature.count >= 1 && surface_point->feature.count <= 3);
    Dvec3 sum = dvec3_scale(values[surface_point->feature.points[0]], surface_point->weights[0]);
    for (uint32_t i = 1; i < surface_point->feature.count; i++)
        sum = dvec3_add_scaled(sum, values[surface_point->feature.points[i]], surface_point->weights[i]);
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

// Adds weight × inverse mass × `change` to the value of each corner. The body must not be a solid.
static inline void surface_point_add(const SoftSurfacePoint *surface_point, Dvec3 *values, Dvec3 change)
{
    assert(!soft_is_solid(surface_point->body->model));
    for (uint32_t i = 0; i < surface_point->feature.count; i++) {
        uint32_t point = surface_point->feature.points[i];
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

// The effective inverse mass along a unit direction. It errs high, which makes a solve undershoot and so is safe.
double surface_point_inverse_mass(const SoftSurfacePoint *surface_point, Dvec3 direction);

// An upper bound of that for all directions.
double surface_point_inverse_mass_bound(const SoftSurfacePoint *surface_point);
