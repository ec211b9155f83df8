// The arithmetic that every contact shares: non-penetration, Coulomb friction, and support.
//
// A light point between a heavy body and something fixed cannot pass the load on in a few Gauss-Seidel passes. Such a
// point is "supported": it is given infinite mass against the load, as in shock propagation (Guendelman, Bridson and
// Fedkiw 2003), and the load is added to the normal impulse that bounds its own friction.
#pragma once

#include "soft/contact/tuning.h"
#include "soft/state/surface_point.h"

// Sets a row up from its present gap and its present n·x. A penetration is undone at `rate` times its depth a second.
static inline void row_start(ContactRow *row, double gap, double position, double rate)
{
    assert(rate > 0);
    assert(is_unit_normal(row->normal));
    assert(row->friction >= 0);
    row->offset = position - gap;
    row->penetration = maxd(-gap, 0);
    row->recovery_speed = mind(row->penetration * rate, MAX_RECOVERY_SPEED);
}

// The constraint's value C, where `position` is n·x. It is negative if the contact is violated.
static inline double row_separation(const ContactRow *row, double position, double elapsed)
{
    return position - row->offset + row->penetration - row->recovery_speed * elapsed;
}

// Projected Gauss-Seidel: Δλ = max(−C / k, −λ), where k is how far a unit impulse parts the two. Returns Δλ.
static inline double row_solve_normal(ContactRow *row, double separation, double shift_per_impulse)
{
    assert(!(shift_per_impulse < 0) && !(row->impulse < 0));
    double change = maxd(-separation / shift_per_impulse, -row->impulse);
    row->impulse += change;
    return change;
}

static inline Dvec3 row_slip(const ContactRow *row, Dvec3 velocity)
{
    return dvec3_add_scaled(velocity, row->normal, -dvec3_dot(velocity, row->normal));
}

// Coulomb friction: the impulse that would stop the slip, with its total kept within μ times the normal impulse.
// Returns the change.
static inline Dvec3 row_solve_friction(ContactRow *row, Dvec3 slip, double inverse_mass, double normal_impulse)
{
    Dvec3 before = row->friction_impulse;
    row->friction_impulse = limited(dvec3_add_scaled(before, slip, -1 / inverse_mass), row->friction * normal_impulse);
    return dvec3_sub(row->friction_impulse, before);
}

static inline void row_reset(ContactRow *row)
{
    row->impulse = 0;
    row->friction_impulse = (Dvec3){0};
}

// Hair is too fine to bear anything, and a solid bears loads by its own stiffness.
static inline bool can_be_supported(const SoftBody *body)
{
    return !soft_is_solid(body->model) && body->model->def.type != CAROM_SOFT_HAIR;
}

static inline ObstacleContact *support_of(const SoftSurfacePoint *surface_point, uint32_t corner)
{
    assert(corner < 3 && surface_point->feature.points[corner] < surface_point->body->supports.count);
    return surface_point->body->supports.items[surface_point->feature.points[corner]];
}

static inline ObstacleContact *first_support(const SoftSurfacePoint *surface_point)
{
    return support_of(surface_point, surface_point->weights[0] > 0 ? 0 : surface_point->weights[1] > 0 ? 1 : 2);
}

// Whether every corner that has weight rests on something fixed that opposes a push in this direction.
static inline bool surface_point_is_supported(const SoftSurfacePoint *surface_point, Dvec3 push)
{
    for (uint32_t i = 0; i < surface_point->feature.count; i++)
        if (surface_point->weights[i] > 0 &&
            (!support_of(surface_point, i) ||
             dvec3_dot(support_of(surface_point, i)->row.normal, push) > -SUPPORT_COSINE))
            return false;
    return true;
}

// The same, and if so it marks the contacts that support the surface point.
static inline bool surface_point_claim_support(const SoftSurfacePoint *surface_point, Dvec3 push)
{
    if (!surface_point_is_supported(surface_point, push))
        return false;
    for (uint32_t i = 0; i < surface_point->feature.count; i++)
        if (surface_point->weights[i] > 0)
            support_of(surface_point, i)->supporting = true;
    return true;
}

// The infinite mass of a supported point is that of its support, so the load meets it where it lay as the substep
// began, and its own motion can do no work on the load. If links have lifted it, it first gives way with its true mass.
// Returns the impulse that this took, and corrects `separation`. `shift_per_impulse` is the load's.
static inline double surface_point_press_down(const SoftSurfacePoint *surface_point, Dvec3 push,
                                              double shift_per_impulse, double elapsed, double *separation)
{
    const ObstacleContact *support = first_support(surface_point);
    assert(support && !support->obstacle->movable);
    Dvec3 lay = dvec3_add_scaled(surface_point_blend(surface_point, surface_point->body->saved.items),
                                 obstacle_velocity(support->obstacle, support->arm), elapsed);
    double rise = dvec3_dot(dvec3_sub(lay, surface_point_position(surface_point)), push);
    *separation += mind(rise, 0);
    double own =
        rise > 0 && *separation < 0 ? surface_point_inverse_mass_bound(surface_point) * surface_point->body->step : 0;
    if (own <= 0)
        return 0;
    double impulse = mind(rise / own, -*separation / (own + shift_per_impulse));
    surface_point_push(surface_point, dvec3_scale(push, impulse));
    *separation += impulse * (own + shift_per_impulse);
    return impulse;
}

static inline void surface_point_pass_load(const SoftSurfacePoint *surface_point, double impulse)
{
    for (uint32_t i = 0; i < surface_point->feature.count; i++)
        if (surface_point->weights[i] > 0)
            support_of(surface_point, i)->load += surface_point->weights[i] * impulse;
}

// Where points share nodes or modes, a push on one moves the others, so one pass over the contacts is not enough.
static inline uint32_t contact_passes(const SoftBody *body)
{
    return body->model->kind == SOFT_MODAL                                ? MODAL_CONTACT_PASSES
           : body->model->kind == SOFT_LATTICE && body->attachments.count ? PINNED_LATTICE_PASSES
                                                                          : 1;
}

// The work of one of the body's contacts in a step, in the unit of SOLVER_WORK_BASE.
static inline uint32_t contact_cost(const SoftBody *body)
{
    const carom_soft_model *model = body->model;
    return contact_passes(body) * (model->kind == SOFT_LATTICE
                                       ? LATTICE_CONTACT_COST
                                       : CONTACT_COST + model->modes.width / MODES_PER_CONTACT_COST);
}
