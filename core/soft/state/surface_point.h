// Reading and pushing a place on a soft body, whatever carries it. A push changes the velocity, and the position by as
// much as that would have done over the step.
#pragma once

#include "soft/state/body.h"

static inline soft_site point_site(soft_body *body, uint32_t point)
{
    return (soft_site){body, {1, {point, point, point}}, {1}};
}

// Must come first whenever the nodes have moved, and before any site is pushed.
void sites_begin(soft_body *body);

// Where a point was then. A modal solid's are worked out only when they are asked for.
dvec3 modal_starting_point(soft_body *body, uint32_t point);

static inline dvec3 starting_point(soft_body *body, uint32_t point)
{
    return body->model->kind == SOFT_MODAL ? modal_starting_point(body, point) : body->view.points[point];
}

dvec3 solid_site_position(const soft_site *site);
dvec3 solid_site_velocity(const soft_site *site);
void solid_site_push(const soft_site *site, dvec3 impulse);

static inline dvec3 site_blend(const soft_site *site, const dvec3 *values)
{
    dvec3 sum = dvec3_scale(values[site->part.points[0]], site->weights[0]);
    for (uint32_t i = 1; i < site->part.count; i++)
        sum = dvec3_add_scaled(sum, values[site->part.points[i]], site->weights[i]);
    return sum;
}

static inline dvec3 site_position(const soft_site *site)
{
    return soft_is_solid(site->body->model) ? solid_site_position(site) : site_blend(site, site->body->view.nodes);
}

static inline dvec3 site_velocity(const soft_site *site)
{
    return soft_is_solid(site->body->model) ? solid_site_velocity(site) : site_blend(site, site->body->view.velocities);
}

// Shares a change among the points by their inverse masses. Not for a solid.
static inline void site_add(const soft_site *site, dvec3 *values, dvec3 change)
{
    for (uint32_t i = 0; i < site->part.count; i++) {
        uint32_t point = site->part.points[i];
        values[point] =
            dvec3_add_scaled(values[point], change, site->weights[i] * site->body->inverse_masses.items[point]);
    }
}

static inline void site_push(const soft_site *site, dvec3 impulse)
{
    soft_body *body = site->body;
    if (soft_is_solid(body->model)) {
        solid_site_push(site, impulse);
    } else {
        site_add(site, body->view.velocities, impulse);
        site_add(site, body->view.nodes, dvec3_scale(impulse, body->step));
    }
}

// The change of velocity along a unit direction, for a unit impulse along it. It errs high, which is safe.
double site_mobility(const soft_site *site, dvec3 direction);

// The same along any direction.
double site_mobility_bound(const soft_site *site);
