#include "soft/contact/ties.h"

static const double fastest_catch_up = 10;  // m/s, after a body has jumped away from its pins
static const double gentle_catch_up = 0.15; // of the way in a substep; a taut rope turns all of it into speed

enum { MAX_SPARING_PINS = 512 }; // of a body; each looks at every point, so later pins spare only their own

// The points near an anchor that lies deep in its body could not get out of it, so they are spared too. So is the
// next one on, which would be wedged between the pin and the surface, and would pump energy.
static void spare_around(SoftBody *body, const SoftPin *pin)
{
    const carom_soft_model *model = body->model;
    double reach = pin->depth + model->radius + (pin->depth > model->radius ? model->spacing : 0);
    body->spared.items[pin->point] = pin->slot;
    bool afforded = body->ties.count < MAX_SPARING_PINS;
    if (model->def.type == CAROM_SOFT_HAIR || reach <= model->finest / 2 || !afforded)
        return;
    for (uint32_t i = 0; i < model->point_count; i++)
        if (dvec3_length_squared(dvec3_sub(model->rest[i], model->rest[pin->point])) < reach * reach)
            body->spared.items[i] = pin->slot;
}

void ties_add(SoftBody *body, SoftObstacle *obstacle)
{
    const SoftPin *pin = &body->view.pins[body->ties.count];
    uint32_t *leader = &body->leaders.items[pin->point];
    if (*leader == NONE)
        *leader = body->ties.count;
    if (pin->slot != NONE)
        spare_around(body, pin);
    array_push(&body->ties, (SoftTie){.point = pin->point, .obstacle = obstacle});
}

void ties_count(SoftBody *body)
{
    array_each (const SoftTie, tie, &body->ties)
        tie->obstacle->tie_count++;
    array_each (SoftTie, tie, &body->ties)
        tie->sharers = tie->obstacle->tie_count;
    array_each (const SoftTie, tie, &body->ties)
        tie->obstacle->tie_count = 0;
}

static bool leads(const SoftBody *body, const SoftTie *tie)
{
    return !soft_is_solid(body->model) && body->ties.items + body->leaders.items[tie->point] == tie;
}

void ties_begin(SoftBody *body, const SoftClock *clock)
{
    const carom_soft_model *model = body->model;
    double inverse_mass = model->point_count / model->mass;
    for (uint32_t i = 0; !soft_is_solid(model) && i < model->point_count; i++)
        body->inverse_masses.items[i] = inverse_mass;
    for (uint32_t i = 0; i < body->ties.count; i++) {
        SoftTie *tie = &body->ties.items[i];
        const SoftObstacle *obstacle = tie->obstacle;
        SoftSurfacePoint surface_point = surface_point_at(body, tie->point);
        tie->arm = dmat3_apply(obstacle->axes, body->view.pins[i].anchor);
        tie->direction = dmat3_apply(obstacle->axes, body->view.pins[i].direction);
        tie->start_drift = dvec3_sub(surface_point_position(&surface_point), dvec3_add(obstacle->center, tie->arm));
        tie->end_drift =
            dvec3_sub(tie->start_drift, limited(dvec3_scale(tie->start_drift, obstacle->movable ? gentle_catch_up : 1),
                                                fastest_catch_up * clock->substep));
        if (leads(body, tie) && !obstacle->movable) {
            body->inverse_masses.items[tie->point] = 0;
            body->view.velocities[tie->point] = obstacle_velocity(obstacle, tie->arm);
        }
    }
}

// From the obstacle's centre to the anchor, to second order in the turn.
static Dvec3 turned_arm(const SoftTie *tie, double elapsed)
{
    Dvec3 turn = dvec3_scale(tie->obstacle->spin, elapsed), swing = dvec3_cross(turn, tie->arm);
    return dvec3_add(tie->arm, dvec3_add_scaled(swing, dvec3_cross(turn, swing), 0.5));
}

static Dvec3 anchor_at(const SoftTie *tie, const SoftClock *clock, double elapsed)
{
    Dvec3 moved = dvec3_add_scaled(turned_arm(tie, elapsed), tie->obstacle->velocity, elapsed);
    Dvec3 drift = dvec3_lerp(tie->start_drift, tie->end_drift, elapsed / clock->substep);
    return dvec3_add(tie->obstacle->center, dvec3_add(moved, drift));
}

static Dmat3 anchor_response(const SoftObstacle *obstacle, Dvec3 arm)
{
    return (Dmat3){obstacle_response(obstacle, arm, dvec3_axis(0)), obstacle_response(obstacle, arm, dvec3_axis(1)),
                   obstacle_response(obstacle, arm, dvec3_axis(2))};
}

// Taking an anchor to yield more than it does is safe, and is needed where pins pull on one body unaware of each other.
// The excess acts as a spring, so it is kept the same all through the substep, or it would pump energy.
static void weigh_leader(SoftBody *body, SoftTie *tie, const SoftClock *clock, double elapsed)
{
    double *inverse_mass = &body->inverse_masses.items[tie->point], own = *inverse_mass * body->step;
    Dmat3 response = anchor_response(tie->obstacle, tie->arm);
    double most = (response.x.x + response.y.y + response.z.z) * tie->sharers * clock->substep;
    Dmat3 yield = dmat3_add(dmat3_scale(response, elapsed + (tie->sharers - 1) * clock->substep),
                            dmat3_diagonal(dvec3_splat(1e-6 * most)));
    Dmat3 given = dmat3_multiply(yield, dmat3_inverse(dmat3_add(yield, dmat3_diagonal(dvec3_splat(own)))));
    tie->mobility = dmat3_scale(given, *inverse_mass);
    // A light body follows the point, as much as the point follows a heavy one.
    tie->led = dvec3_add(tie->led, dmat3_apply(given, dvec3_sub(tie->free, tie->led)));
    *inverse_mass *= most / (most + own);
}

void ties_lead(SoftBody *body, const SoftClock *clock, double elapsed)
{
    array_each (SoftTie, tie, &body->ties) {
        if (!leads(body, tie))
            continue;
        tie->free = body->view.nodes[tie->point];
        tie->led = anchor_at(tie, clock, elapsed);
        if (tie->obstacle->movable)
            weigh_leader(body, tie, clock, elapsed);
        body->view.nodes[tie->point] = tie->led;
    }
}

void ties_hand_back(SoftBody *body)
{
    double own = body->model->point_count / body->model->mass;
    array_each (SoftTie, tie, &body->ties) {
        if (!leads(body, tie) || !tie->obstacle->movable)
            continue;
        double *inverse_mass = &body->inverse_masses.items[tie->point];
        Dvec3 *point = &body->view.nodes[tie->point];
        *point = dvec3_add_scaled(tie->free, dvec3_sub(*point, tie->led), *inverse_mass > 0 ? own / *inverse_mass : 0);
        *inverse_mass = own;
    }
}

static Dvec3 tie_error(SoftBody *body, const SoftTie *tie, const SoftClock *clock, double elapsed)
{
    SoftSurfacePoint surface_point = surface_point_at(body, tie->point);
    return dvec3_sub(anchor_at(tie, clock, elapsed), surface_point_position(&surface_point));
}

static void pull_tie(SoftBody *body, const SoftTie *tie, Dvec3 impulse)
{
    SoftSurfacePoint surface_point = surface_point_at(body, tie->point);
    surface_point_push(&surface_point, impulse);
    obstacle_push(tie->obstacle, tie->arm, dvec3_negate(impulse));
}

static void solve_alone(SoftBody *body, const SoftTie *tie, const SoftClock *clock, StepMoment moment)
{
    SoftSurfacePoint surface_point = surface_point_at(body, tie->point);
    double yield = surface_point_mobility_bound(&surface_point) * moment.step;
    if (yield == 0 && !tie->obstacle->movable)
        return;
    Dvec3 error = tie_error(body, tie, clock, moment.elapsed);
    if (!tie->obstacle->movable) {
        pull_tie(body, tie, dvec3_scale(error, 1 / yield));
        return;
    }
    Dmat3 total = dmat3_add(dmat3_scale(anchor_response(tie->obstacle, tie->arm), moment.elapsed),
                            dmat3_diagonal(dvec3_splat(yield)));
    pull_tie(body, tie, dmat3_apply(dmat3_inverse(total), error));
}

// One at a time, the ties would each move a light body and hardly each other, so those on a body are solved at once.
static void solve_together(SoftBody *body, const SoftClock *clock, StepMoment moment)
{
    double yield = moment.step / point_mass(body->model);
    array_each (SoftTie, tie, &body->ties) {
        if (!leads(body, tie) || !tie->obstacle->movable)
            continue;
        if (tie->obstacle->load.count == 0)
            tie->obstacle->load = (TieLoad){0};
        tie->error = tie_error(body, tie, clock, moment.elapsed);
        tie_load_add(&tie->obstacle->load, tie->arm, tie->error);
    }
    array_each (const SoftTie, tie, &body->ties) {
        if (!leads(body, tie) || !tie->obstacle->movable)
            continue;
        TieLoad *load = &tie->obstacle->load;
        if (load->count)
            tie_load_settle(load, tie->obstacle->inverse_mass, tie->obstacle->inverse_inertia, moment.elapsed / yield);
        Dvec3 left = dvec3_add(tie->error, dvec3_add(load->shift, dvec3_cross(load->rotation_vector, tie->arm)));
        pull_tie(body, tie, dvec3_scale(left, 1 / yield));
    }
}

void ties_solve(SoftBody *body, const SoftClock *clock, StepMoment moment)
{
    solve_together(body, clock, moment);
    array_each (const SoftTie, tie, &body->ties)
        if (!leads(body, tie))
            solve_alone(body, tie, clock, moment);
}
