// The arithmetic that every contact shares: no overlap, and Coulomb friction.
#pragma once

#include "soft/state/surface_point.h"

// An overlap that is already there is undone gently, or it would throw things apart.
static inline void row_start(ContactRow *row, double gap, double position, double rate)
{
    const double fastest_recovery = 1; // m/s
    row->offset = position - gap;
    row->overlap = maxd(-gap, 0);
    row->recovery = mind(row->overlap * rate, fastest_recovery);
}

// How far the contact is from breaking its bound, given its position along the normal.
static inline double row_slack(const ContactRow *row, double position, double elapsed)
{
    return position - row->offset + row->overlap - row->recovery * elapsed;
}

// Returns the impulse to add. `yield` is how far a unit impulse parts the two.
static inline double row_solve_normal(ContactRow *row, double slack, double yield)
{
    double change = maxd(-slack / yield, -row->impulse);
    row->impulse += change;
    return change;
}

static inline Dvec3 row_slip(const ContactRow *row, Dvec3 velocity)
{
    return dvec3_add_scaled(velocity, row->normal, -dvec3_dot(velocity, row->normal));
}

// Returns the impulse to add.
static inline Dvec3 row_solve_friction(ContactRow *row, Dvec3 slip, double mobility, double pressure)
{
    Dvec3 before = row->drag;
    row->drag = limited(dvec3_add_scaled(before, slip, -1 / mobility), row->friction * pressure);
    return dvec3_sub(row->drag, before);
}

static inline void row_reset(ContactRow *row)
{
    row->impulse = 0;
    row->drag = (Dvec3){0};
}

// Hair is too fine to bear anything, and a solid bears it by itself.
static inline bool can_be_backed(const SoftBody *body)
{
    return !soft_is_solid(body->model) && body->model->def.type != CAROM_SOFT_HAIR;
}

static inline ObstacleContact *backing_of(const SoftSurfacePoint *surface_point, uint32_t corner)
{
    return surface_point->body->backings.items[surface_point->part.points[corner]];
}

static inline ObstacleContact *first_backing(const SoftSurfacePoint *surface_point)
{
    return backing_of(surface_point, surface_point->weights[0] > 0 ? 0 : surface_point->weights[1] > 0 ? 1 : 2);
}

// A light point that is squeezed against something fixed could not pass a load on, so it is taken as fixed itself.
static inline bool surface_point_is_backed(const SoftSurfacePoint *surface_point, Dvec3 push)
{
    for (uint32_t i = 0; i < surface_point->part.count; i++)
        if (surface_point->weights[i] > 0 &&
            (!backing_of(surface_point, i) || dvec3_dot(backing_of(surface_point, i)->row.normal, push) > -0.8))
            return false;
    return true;
}

// Returns whether the site is backed, and if so marks the contacts that bear it.
static inline bool surface_point_lean(const SoftSurfacePoint *surface_point, Dvec3 push)
{
    if (!surface_point_is_backed(surface_point, push))
        return false;
    for (uint32_t i = 0; i < surface_point->part.count; i++)
        if (surface_point->weights[i] > 0)
            backing_of(surface_point, i)->bearing = true;
    return true;
}

// Threads may lift a backed site, which must not then lift its load for nothing. Until it is back where it lay as the
// substep began, it gives way like any other. Returns the impulse that it took, and adds to the slack what that does
// to both; `yield` is how far a unit impulse moves the load.
static inline double surface_point_press_down(const SoftSurfacePoint *surface_point, Dvec3 push, double yield,
                                              double elapsed, double *slack)
{
    const ObstacleContact *backing = first_backing(surface_point);
    Dvec3 lay = dvec3_add_scaled(surface_point_blend(surface_point, surface_point->body->saved.items),
                                 obstacle_velocity(backing->obstacle, backing->arm), elapsed);
    double rise = dvec3_dot(dvec3_sub(lay, surface_point_position(surface_point)), push);
    double own = rise > 0 && *slack < 0 ? surface_point_mobility_bound(surface_point) * surface_point->body->step : 0;
    if (own <= 0)
        return 0;
    double impulse = mind(rise / own, -*slack / (own + yield));
    surface_point_push(surface_point, dvec3_scale(push, impulse));
    *slack += impulse * (own + yield);
    return impulse;
}

static inline void surface_point_pass_load(const SoftSurfacePoint *surface_point, double impulse)
{
    for (uint32_t i = 0; i < surface_point->part.count; i++)
        if (surface_point->weights[i] > 0)
            backing_of(surface_point, i)->load += surface_point->weights[i] * impulse;
}

// Where points share nodes or modes, a push on one moves the others, and one pass is not enough.
static inline uint32_t contact_passes(const SoftBody *body)
{
    return body->model->kind == SOFT_MODAL ? 3 : body->model->kind == SOFT_LATTICE && body->ties.count ? 2 : 1;
}

// The work of one of the body's contacts in a step, in the unit of SOLVER_WORK_BASE.
static inline uint32_t contact_cost(const SoftBody *body)
{
    const carom_soft_model *model = body->model;
    return contact_passes(body) * (model->kind == SOFT_LATTICE
                                       ? LATTICE_CONTACT_COST
                                       : CONTACT_COST + model->modes.width / MODES_PER_CONTACT_COST);
}
