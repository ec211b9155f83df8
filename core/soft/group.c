// A substep is cut into as many steps as it took last time. If that turns out far too few, it is taken again.
#include "soft/group.h"

#include "soft/contact/obstacles.h"
#include "soft/contact/pulls.h"
#include "soft/contact/ties.h"
#include "soft/motion/motion.h"

enum { MOST_ATTEMPTS = 4 };

static const double demand_window = 0.75; // seconds

static void begin_body(SoftBody *body, const SoftState *state, SoftObstacle *obstacles, const SoftClock *clock,
                       double time)
{
    uint32_t vectors = 2 * body->model->node_count, rotations = body->model->rotation_count;
    body->step = clock->substep;
    if (body->model->kind == SOFT_MODAL)
        modal_settle(body);
    surface_points_begin(body);
    apply_wind(body, clock, time);
    ties_begin(body, clock);
    body->pulls.count = 0;
    array_each (const SoftGrab, grab, &state->grabs)
        if (grab->id == body->view.record->id)
            pulls_add(body, grab, clock);
    if (is_explicit(body))
        explicit_begin(body, clock);
    obstacles_find(body, obstacles, clock->substep);
    array_resize(&body->saved, vectors);
    array_resize(&body->saved_rotations, rotations);
    memcpy(body->saved.items, body->view.nodes, vectors * sizeof(Dvec3));
    if (rotations)
        memcpy(body->saved_rotations.items, body->view.rotations, rotations * sizeof(Dquat));
}

static void find_contacts(SoftGroup *group, double substep)
{
    group->contacts.count = 0;
    array_each (const SoftContact, parting, &group->partings) {
        SoftContact contact = *parting;
        Dvec3 between = dvec3_sub(surface_point_position(&contact.surface_points[0]),
                                  surface_point_position(&contact.surface_points[1]));
        contact.row.offset = dvec3_dot(between, contact.row.normal);
        array_push(&group->contacts, contact);
    }
    array_each (NearPair, near, &group->pairs)
        repulsion_refresh(near, substep, &group->contacts);
    if (group->obstacles.count)
        repulsion_stack(&group->contacts);
    for (uint32_t i = 0; i < group->bodies.count; i++)
        obstacles_lean(group->bodies.items[i]);
}

static void go_back(SoftGroup *group)
{
    for (uint32_t i = 0; i < group->bodies.count; i++) {
        SoftBody *body = group->bodies.items[i];
        memcpy(body->view.nodes, body->saved.items, body->saved.count * sizeof(Dvec3));
        if (body->saved_rotations.count)
            memcpy(body->view.rotations, body->saved_rotations.items, body->saved_rotations.count * sizeof(Dquat));
    }
    for (uint32_t i = 0; i < group->obstacles.count; i++) {
        SoftObstacle *obstacle = group->obstacles.items[i];
        obstacle->velocity = obstacle->start_velocity;
        obstacle->spin = obstacle->start_spin;
        obstacle->impulse = obstacle->angular_impulse = (Dvec3){0};
    }
}

static void take_step(SoftGroup *group, const SoftClock *clock, StepMoment moment)
{
    for (uint32_t i = 0; i < group->obstacles.count; i++) {
        SoftObstacle *obstacle = group->obstacles.items[i];
        if (obstacle->movable)
            obstacle->velocity = dvec3_add_scaled(obstacle->velocity, obstacle->acceleration, moment.step);
    }
    uint32_t passes = 1;
    for (uint32_t i = 0; i < group->bodies.count; i++) {
        motion_advance(group->bodies.items[i], clock, moment.elapsed);
        pulls_solve(group->bodies.items[i]);
        obstacles_begin_step(group->bodies.items[i], moment);
        passes = maxu(passes, contact_passes(group->bodies.items[i]));
    }
    for (; moment.pass < passes; moment.pass++) {
        repulsion_solve(&group->contacts, moment);
        for (uint32_t i = 0; i < group->bodies.count; i++) {
            SoftBody *body = group->bodies.items[i];
            if (moment.pass < contact_passes(body)) {
                obstacles_solve(body, moment);
                ties_solve(body, clock, moment);
            }
        }
    }
}

// Returns how many steps there should have been.
static uint32_t attempt(SoftGroup *group, const SoftClock *clock, uint32_t steps)
{
    double step = clock->substep / steps;
    uint64_t iterations = MIN_SPRING_ITERATIONS * group->allowance / (steps * group->step_cost);
    assert(iterations >= MIN_SPRING_ITERATIONS);
    group->bodies.items[0]->work.solver_work += steps * group->step_cost;
    for (uint32_t i = 0; i < group->bodies.count; i++) {
        SoftBody *body = group->bodies.items[i];
        body->work.steps += steps;
        body->budget.spring_iterations = (uint32_t)iterations;
        body->step = step;
        body->strain = 0;
        if (body->model->kind == SOFT_MODAL)
            modal_settle(body);
        obstacles_prepare(body);
    }
    repulsion_prepare(&group->contacts);
    for (uint32_t done = 1; done <= steps; done++)
        take_step(group, clock, (StepMoment){step, done < steps ? done * step : clock->substep, 0});
    uint32_t wanted = 1;
    for (uint32_t i = 0; i < group->bodies.count; i++)
        wanted = maxu(wanted, motion_steps_wanted(group->bodies.items[i], clock, steps));
    return wanted;
}

static void set_steps(SoftGroup *group, const SoftClock *clock, uint32_t steps)
{
    for (uint32_t i = 0; i < group->bodies.count; i++) {
        SoftBody *body = group->bodies.items[i];
        uint32_t *taken = &body->view.record->steps;
        body->step = clock->substep / *taken;
        if (steps > *taken)
            motion_refine(body, (double)*taken / steps);
        *taken = steps;
    }
}

// The steps set the stiffness, so a count that rose and fell with each swing would drive it. It falls only when a whole
// window of time has had no need of it.
static void note_demand(SoftRecord *record, uint32_t wanted, double substep)
{
    record->next_steps = maxu(record->steps, wanted);
    record->demand = maxu(record->demand, wanted);
    if ((record->demand_time += substep) < demand_window)
        return;
    if (5 * record->demand <= 4 * record->steps)
        record->next_steps = record->demand;
    record->demand = 0;
    record->demand_time = 0;
}

static void estimate_cost(SoftGroup *group)
{
    uint64_t cost = 0, points = 0, contacts = group->contacts.count;
    array_each (const SoftContact, contact, &group->contacts)
        cost += maxu(contact_cost(contact->surface_points[0].body), contact_cost(contact->surface_points[1].body));
    for (uint32_t i = 0; i < group->bodies.count; i++) {
        const SoftBody *body = group->bodies.items[i];
        cost += motion_step_cost(body) + (uint64_t)contact_cost(body) * body->contacts.count;
        points += is_paused(body) ? 0 : body->model->point_count;
        contacts += body->contacts.count;
    }
    group->step_cost = cost;
    // Contacts beyond one a point thin the guarantee out, and a paused body has none.
    group->steps_guaranteed = (uint32_t)clampd(
        2.0 * MIN_AFFORDED_STEPS * (double)points / (double)(points + contacts + 1), 1, MIN_AFFORDED_STEPS);
    group->bodies.items[0]->work.contacts += contacts;
}

void group_begin_substep(SoftGroup *group, const SoftState *state, SoftObstacle *obstacles, const SoftClock *clock,
                         double time)
{
    assert(group->bodies.count > 0);
    group->steps_wanted = 1;
    for (uint32_t i = 0; i < group->bodies.count; i++) {
        SoftBody *body = group->bodies.items[i];
        begin_body(body, state, obstacles, clock, time);
        group->steps_wanted =
            maxu(group->steps_wanted, maxu(body->view.record->next_steps, motion_fewest_steps(body, clock)));
    }
    find_contacts(group, clock->substep);
    estimate_cost(group);
}

void group_solve_substep(SoftGroup *group, const SoftClock *clock)
{
    if (group->allowance < group->steps_guaranteed * group->step_cost)
        group->allowance = group->steps_guaranteed * group->step_cost;
    uint32_t afforded = minu((uint32_t)(group->allowance / group->step_cost), MAX_STEPS_PER_SUBSTEP);
    uint32_t steps = minu(group->steps_wanted, afforded), wanted = 0;
    for (int attempts = 1;; attempts++, steps = minu(wanted, afforded)) {
        set_steps(group, clock, steps);
        wanted = attempt(group, clock, steps);
        if (2 * minu(wanted, afforded) <= 3 * steps + 1 || attempts == MOST_ATTEMPTS)
            break;
        go_back(group);
    }
    for (uint32_t i = 0; i < group->bodies.count; i++) {
        SoftBody *body = group->bodies.items[i];
        note_demand(body->view.record, wanted, clock->substep);
        if (is_explicit(body))
            explicit_end(body);
        if (body->model->kind == SOFT_MODAL)
            modal_settle(body);
    }
}

void group_free(SoftGroup *group)
{
    array_free(&group->bodies);
    array_free(&group->obstacles);
    array_free(&group->pairs);
    array_free(&group->partings);
    array_free(&group->contacts);
}
