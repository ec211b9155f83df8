#include "soft/contact/attachments.h"

#include "soft/contact/tuning.h"

// A pinned point does not collide with its rigid body. Nor do the points near a deep anchor, which could not get out,
// nor the next ones, which would be wedged between the pin and the surface and would gain energy.
static void ignore_collisions_near(SoftBody *body, const SoftPin *pin)
{
    assert(pin->slot != NONE);
    const carom_soft_model *model = body->model;
    double reach = pin->depth + model->radius + (pin->depth > model->radius ? model->spacing : 0);
    body->ignored_bodies.items[pin->point] = pin->slot;
    bool afforded = body->attachments.count < MAX_DEEP_PINS;
    if (model->def.type == CAROM_SOFT_HAIR || reach <= model->finest / 2 || !afforded)
        return;
    for (uint32_t i = 0; i < model->point_count; i++)
        if (dvec3_length_squared(dvec3_sub(model->rest[i], model->rest[pin->point])) < reach * reach)
            body->ignored_bodies.items[i] = pin->slot;
}

void attachments_add(SoftBody *body, SoftObstacle *obstacle)
{
    assert(body->attachments.count < body->view.record->pin_count);
    assert(obstacle->slot == body->view.pins[body->attachments.count].slot);
    assert(body->view.pins[body->attachments.count].point < body->model->point_count);
    const SoftPin *pin = &body->view.pins[body->attachments.count];
    uint32_t *primary = &body->primary_attachments.items[pin->point];
    if (*primary == NONE)
        *primary = body->attachments.count;
    if (pin->slot != NONE)
        ignore_collisions_near(body, pin);
    array_push(&body->attachments, (Attachment){.point = pin->point, .obstacle = obstacle});
}

void attachments_count(SoftBody *body)
{
    array_each (const Attachment, attachment, &body->attachments)
        attachment->obstacle->attachment_count++;
    array_each (Attachment, attachment, &body->attachments)
        attachment->share_count = attachment->obstacle->attachment_count;
    array_each (const Attachment, attachment, &body->attachments)
        attachment->obstacle->attachment_count = 0;
}

static bool is_primary(const SoftBody *body, const Attachment *attachment)
{
    return !soft_is_solid(body->model) &&
           body->attachments.items + body->primary_attachments.items[attachment->point] == attachment;
}

void attachments_begin(SoftBody *body, const SoftTick *tick)
{
    assert(body->attachments.count == body->view.record->pin_count);
    assert(body->model->mass > 0);
    const carom_soft_model *model = body->model;
    double inverse_mass = model->point_count / model->mass;
    for (uint32_t i = 0; !soft_is_solid(model) && i < model->point_count; i++)
        body->inverse_masses.items[i] = inverse_mass;
    for (uint32_t i = 0; i < body->attachments.count; i++) {
        Attachment *attachment = &body->attachments.items[i];
        const SoftObstacle *obstacle = attachment->obstacle;
        SoftSurfacePoint surface_point = surface_point_at(body, attachment->point);
        attachment->arm = dmat3_apply(obstacle->axes, body->view.pins[i].anchor);
        attachment->direction = dmat3_apply(obstacle->axes, body->view.pins[i].direction);
        attachment->start_drift =
            dvec3_sub(surface_point_position(&surface_point), dvec3_add(obstacle->center, attachment->arm));
        attachment->end_drift =
            dvec3_sub(attachment->start_drift,
                      limited(dvec3_scale(attachment->start_drift, obstacle->movable ? PIN_BAUMGARTE : 1),
                              MAX_PIN_SPEED * tick->substep));
        if (is_primary(body, attachment) && !obstacle->movable) {
            body->inverse_masses.items[attachment->point] = 0;
            body->view.velocities[attachment->point] = obstacle_velocity(obstacle, attachment->arm);
        }
    }
}

// From the obstacle's centre to the anchor, to second order in the rotation θ: r + θ × r + θ × (θ × r) / 2.
static Dvec3 turned_arm(const Attachment *attachment, double elapsed)
{
    Dvec3 turn = dvec3_scale(attachment->obstacle->angular_velocity, elapsed),
          swing = dvec3_cross(turn, attachment->arm);
    return dvec3_add(attachment->arm, dvec3_add_scaled(swing, dvec3_cross(turn, swing), 0.5));
}

static Dvec3 anchor_at(const Attachment *attachment, const SoftTick *tick, double elapsed)
{
    Dvec3 moved = dvec3_add_scaled(turned_arm(attachment, elapsed), attachment->obstacle->velocity, elapsed);
    Dvec3 drift = dvec3_lerp(attachment->start_drift, attachment->end_drift, elapsed / tick->substep);
    return dvec3_add(attachment->obstacle->center, dvec3_add(moved, drift));
}

static Dmat3 anchor_response(const SoftObstacle *obstacle, Dvec3 arm)
{
    return (Dmat3){obstacle_response(obstacle, arm, dvec3_axis(0)), obstacle_response(obstacle, arm, dvec3_axis(1)),
                   obstacle_response(obstacle, arm, dvec3_axis(2))};
}

// Combines the inverse masses of a point, w, and of its anchor, K, into w·K·(K + w)⁻¹. Pins on one body are solved
// unaware of each other, so K is multiplied by their number, as in mass splitting. The excess acts as a spring. It is
// held constant through the substep, or it would add energy.
static void couple_masses(SoftBody *body, Attachment *attachment, const SoftTick *tick, double elapsed)
{
    assert(attachment->obstacle->movable && attachment->share_count >= 1);
    double *inverse_mass = &body->inverse_masses.items[attachment->point], own = *inverse_mass * body->step;
    Dmat3 response = anchor_response(attachment->obstacle, attachment->arm);
    double most = (response.x.x + response.y.y + response.z.z) * attachment->share_count * tick->substep;
    Dmat3 shift_per_impulse = dmat3_add(dmat3_scale(response, elapsed + (attachment->share_count - 1) * tick->substep),
                                        dmat3_diagonal(dvec3_splat(PIN_REGULARISATION * most)));
    Dmat3 given = dmat3_multiply(shift_per_impulse,
                                 dmat3_inverse(dmat3_add(shift_per_impulse, dmat3_diagonal(dvec3_splat(own)))));
    attachment->inverse_mass = dmat3_scale(given, *inverse_mass);
    // The common position is the mass-weighted mean of the anchor and the point.
    attachment->coupled =
        dvec3_add(attachment->coupled, dmat3_apply(given, dvec3_sub(attachment->free, attachment->coupled)));
    *inverse_mass *= most / (most + own);
}

void attachments_couple(SoftBody *body, const SoftTick *tick, double elapsed)
{
    assert(!soft_is_solid(body->model));
    assert(elapsed > 0 && elapsed <= tick->substep);
    array_each (Attachment, attachment, &body->attachments) {
        if (!is_primary(body, attachment))
            continue;
        attachment->free = body->view.nodes[attachment->point];
        attachment->coupled = anchor_at(attachment, tick, elapsed);
        if (attachment->obstacle->movable)
            couple_masses(body, attachment, tick, elapsed);
        body->view.nodes[attachment->point] = attachment->coupled;
    }
}

void attachments_uncouple(SoftBody *body)
{
    assert(!soft_is_solid(body->model));
    double own = body->model->point_count / body->model->mass;
    array_each (Attachment, attachment, &body->attachments) {
        if (!is_primary(body, attachment) || !attachment->obstacle->movable)
            continue;
        double *inverse_mass = &body->inverse_masses.items[attachment->point];
        Dvec3 *point = &body->view.nodes[attachment->point];
        *point = dvec3_add_scaled(attachment->free, dvec3_sub(*point, attachment->coupled),
                                  *inverse_mass > 0 ? own / *inverse_mass : 0);
        *inverse_mass = own;
    }
}

static Dvec3 attachment_error(SoftBody *body, const Attachment *attachment, const SoftTick *tick, double elapsed)
{
    SoftSurfacePoint surface_point = surface_point_at(body, attachment->point);
    return dvec3_sub(anchor_at(attachment, tick, elapsed), surface_point_position(&surface_point));
}

static void apply_attachment_impulse(SoftBody *body, const Attachment *attachment, Dvec3 impulse)
{
    SoftSurfacePoint surface_point = surface_point_at(body, attachment->point);
    surface_point_push(&surface_point, impulse);
    obstacle_push(attachment->obstacle, attachment->arm, dvec3_negate(impulse));
}

static void solve_alone(SoftBody *body, const Attachment *attachment, const SoftTick *tick, StepMoment moment)
{
    SoftSurfacePoint surface_point = surface_point_at(body, attachment->point);
    double shift_per_impulse = surface_point_inverse_mass_bound(&surface_point) * moment.step;
    if (shift_per_impulse == 0 && !attachment->obstacle->movable)
        return;
    Dvec3 error = attachment_error(body, attachment, tick, moment.elapsed);
    if (!attachment->obstacle->movable) {
        apply_attachment_impulse(body, attachment, dvec3_scale(error, 1 / shift_per_impulse));
        return;
    }
    Dmat3 total = dmat3_add(dmat3_scale(anchor_response(attachment->obstacle, attachment->arm), moment.elapsed),
                            dmat3_diagonal(dvec3_splat(shift_per_impulse)));
    apply_attachment_impulse(body, attachment, dmat3_apply(dmat3_inverse(total), error));
}

// Solves the primary attachments on each movable body at once. One at a time, each would move a light body and undo the
// others.
static void solve_together(SoftBody *body, const SoftTick *tick, StepMoment moment)
{
    double shift_per_impulse = moment.step / point_mass(body->model);
    array_each (Attachment, attachment, &body->attachments) {
        if (!is_primary(body, attachment) || !attachment->obstacle->movable)
            continue;
        if (attachment->obstacle->system.count == 0)
            attachment->obstacle->system = (AttachmentSystem){0};
        attachment->error = attachment_error(body, attachment, tick, moment.elapsed);
        attachment_system_add(&attachment->obstacle->system, attachment->arm, attachment->error);
    }
    array_each (const Attachment, attachment, &body->attachments) {
        if (!is_primary(body, attachment) || !attachment->obstacle->movable)
            continue;
        AttachmentSystem *system = &attachment->obstacle->system;
        if (system->count)
            attachment_system_solve(system, attachment->obstacle->inverse_mass, attachment->obstacle->inverse_inertia,
                                    moment.elapsed / shift_per_impulse);
        Dvec3 left = dvec3_add(attachment->error,
                               dvec3_add(system->shift, dvec3_cross(system->rotation_vector, attachment->arm)));
        apply_attachment_impulse(body, attachment, dvec3_scale(left, 1 / shift_per_impulse));
    }
}

void attachments_solve(SoftBody *body, const SoftTick *tick, StepMoment moment)
{
    solve_together(body, tick, moment);
    array_each (const Attachment, attachment, &body->attachments)
        if (!is_primary(body, attachment))
            solve_alone(body, attachment, tick, moment);
}
