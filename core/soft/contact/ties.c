#include "soft/contact/ties.h"

static const double fastest_catch_up = 10;  // m/s, after a body has jumped away from its pins
static const double gentle_catch_up = 0.15; // of the way in a substep; a taut rope turns all of it into speed
static const double pull_rate = 15, fastest_pull = 10; // a second, and m/s
static const double strongest_pull = 40;               // m/s², on all that hangs from the grab

// The points near an anchor that lies deep in its body could not get out of it, so they are spared too.
static void spare_around(soft_body *body, const soft_pin *pin)
{
    const carom_soft_model *model = body->model;
    double reach = pin->depth + model->radius;
    body->spared.items[pin->point] = pin->slot;
    for (uint32_t i = 0; model->def.type != CAROM_SOFT_HAIR && reach > model->finest / 2 && i < model->point_count; i++)
        if (dvec3_length_squared(dvec3_sub(model->rest[i], model->rest[pin->point])) < reach * reach)
            body->spared.items[i] = pin->slot;
}

void ties_add(soft_body *body, soft_obstacle *obstacle)
{
    const soft_pin *pin = &body->view.pins[body->ties.count];
    uint32_t *leader = &body->leaders.items[pin->point];
    if (*leader == NONE)
        *leader = body->ties.count;
    if (pin->slot != NONE)
        spare_around(body, pin);
    array_push(&body->ties, (soft_tie){.point = pin->point, .obstacle = obstacle});
}

void ties_count(soft_body *body)
{
    array_each (const soft_tie, tie, &body->ties)
        tie->obstacle->tie_count++;
    array_each (soft_tie, tie, &body->ties)
        tie->sharers = tie->obstacle->tie_count;
    array_each (const soft_tie, tie, &body->ties)
        tie->obstacle->tie_count = 0;
}

static bool leads(const soft_body *body, const soft_tie *tie)
{
    return !soft_is_solid(body->model) && body->ties.items + body->leaders.items[tie->point] == tie;
}

void ties_begin(soft_body *body, const soft_clock *clock)
{
    const carom_soft_model *model = body->model;
    double inverse_mass = model->point_count / model->mass;
    for (uint32_t i = 0; !soft_is_solid(model) && i < model->point_count; i++)
        body->inverse_masses.items[i] = inverse_mass;
    for (uint32_t i = 0; i < body->ties.count; i++) {
        soft_tie *tie = &body->ties.items[i];
        const soft_obstacle *obstacle = tie->obstacle;
        soft_site site = point_site(body, tie->point);
        tie->arm = dmat3_apply(obstacle->axes, body->view.pins[i].anchor);
        tie->direction = dmat3_apply(obstacle->axes, body->view.pins[i].direction);
        tie->start_drift = dvec3_sub(site_position(&site), dvec3_add(obstacle->center, tie->arm));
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
static dvec3 turned_arm(const soft_tie *tie, double elapsed)
{
    dvec3 turn = dvec3_scale(tie->obstacle->spin, elapsed), swing = dvec3_cross(turn, tie->arm);
    return dvec3_add(tie->arm, dvec3_add_scaled(swing, dvec3_cross(turn, swing), 0.5));
}

static dvec3 anchor_at(const soft_tie *tie, const soft_clock *clock, double elapsed)
{
    dvec3 moved = dvec3_add_scaled(turned_arm(tie, elapsed), tie->obstacle->velocity, elapsed);
    dvec3 drift = dvec3_lerp(tie->start_drift, tie->end_drift, elapsed / clock->substep);
    return dvec3_add(tie->obstacle->center, dvec3_add(moved, drift));
}

static dmat3 anchor_response(const soft_obstacle *obstacle, dvec3 arm)
{
    return (dmat3){obstacle_response(obstacle, arm, dvec3_axis(0)), obstacle_response(obstacle, arm, dvec3_axis(1)),
                   obstacle_response(obstacle, arm, dvec3_axis(2))};
}

// Taking an anchor to yield more than it does is safe, and is needed where pins pull on one body unaware of each other.
// The excess acts as a spring, so it is kept the same all through the substep, or it would pump energy.
static void weigh_leader(soft_body *body, soft_tie *tie, const soft_clock *clock, double elapsed)
{
    double *inverse_mass = &body->inverse_masses.items[tie->point], own = *inverse_mass * body->step;
    dmat3 response = anchor_response(tie->obstacle, tie->arm);
    double most = (response.x.x + response.y.y + response.z.z) * tie->sharers * clock->substep;
    dmat3 yield = dmat3_add(dmat3_scale(response, elapsed + (tie->sharers - 1) * clock->substep),
                            dmat3_diagonal(dvec3_splat(1e-6 * most)));
    dmat3 given = dmat3_multiply(yield, dmat3_inverse(dmat3_add(yield, dmat3_diagonal(dvec3_splat(own)))));
    tie->mobility = dmat3_scale(given, *inverse_mass);
    // A light body follows the point, as much as the point follows a heavy one.
    tie->led = dvec3_add(tie->led, dmat3_apply(given, dvec3_sub(tie->free, tie->led)));
    *inverse_mass *= most / (most + own);
}

void ties_lead(soft_body *body, const soft_clock *clock, double elapsed)
{
    array_each (soft_tie, tie, &body->ties) {
        if (!leads(body, tie))
            continue;
        tie->free = body->view.nodes[tie->point];
        tie->led = anchor_at(tie, clock, elapsed);
        if (tie->obstacle->movable)
            weigh_leader(body, tie, clock, elapsed);
        body->view.nodes[tie->point] = tie->led;
    }
}

void ties_hand_back(soft_body *body)
{
    double own = body->model->point_count / body->model->mass;
    array_each (soft_tie, tie, &body->ties) {
        if (!leads(body, tie) || !tie->obstacle->movable)
            continue;
        double *inverse_mass = &body->inverse_masses.items[tie->point];
        dvec3 *point = &body->view.nodes[tie->point];
        *point = dvec3_add_scaled(tie->free, dvec3_sub(*point, tie->led), *inverse_mass > 0 ? own / *inverse_mass : 0);
        *inverse_mass = own;
    }
}

void ties_solve(soft_body *body, const soft_clock *clock, step_moment moment)
{
    array_each (soft_tie, tie, &body->ties) {
        soft_obstacle *obstacle = tie->obstacle;
        soft_site site = point_site(body, tie->point);
        double yield = site_mobility_bound(&site) * moment.step;
        if (yield == 0 && (!obstacle->movable || leads(body, tie)))
            continue;
        dvec3 error = dvec3_sub(anchor_at(tie, clock, moment.elapsed), site_position(&site));
        dvec3 arm = turned_arm(tie, moment.elapsed), impulse;
        if (obstacle->movable) {
            dmat3 total = dmat3_add(dmat3_scale(anchor_response(obstacle, arm), moment.elapsed),
                                    dmat3_diagonal(dvec3_splat(yield)));
            impulse = dmat3_apply(dmat3_inverse(total), error);
        } else {
            impulse = dvec3_scale(error, 1 / yield);
        }
        site_push(&site, impulse);
        obstacle_push(obstacle, arm, dvec3_negate(impulse));
    }
}

void pulls_add(soft_body *body, const soft_grab *grab, const soft_clock *clock)
{
    double mass = body->model->mass;
    array_each (const soft_tie, tie, &body->ties) {
        double inverse_mass = dvec3_largest(tie->obstacle->inverse_mass) * tie->sharers;
        mass += inverse_mass > 0 ? 1 / inverse_mass : 0;
    }
    soft_site site = point_site(body, grab->point);
    dvec3 way = dvec3_sub(dvec3_sub(grab->target, grab->offset), site_position(&site));
    dvec3 velocity = limited(dvec3_scale(way, mind(pull_rate, 1 / clock->substep)), fastest_pull);
    array_push(&body->pulls, (soft_pull){grab->point, velocity, strongest_pull * mass});
}

void pulls_solve(soft_body *body)
{
    array_each (const soft_pull, pull, &body->pulls) {
        soft_site site = point_site(body, pull->point);
        double mobility = site_mobility_bound(&site);
        if (mobility > 0)
            site_push(&site, limited(dvec3_scale(dvec3_sub(pull->velocity, site_velocity(&site)), 1 / mobility),
                                     pull->force * body->step));
    }
}
