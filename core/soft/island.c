// Adaptive stepping. A substep is cut into as many equal steps as the last one needed. If its error then shows that
// those were far too few, the island goes back and takes it again.
#include "soft/island.h"

#include "soft/contact/attachments.h"
#include "soft/contact/grab_constraints.h"
#include "soft/contact/obstacles.h"
#include "soft/motion/motion.h"
#include "soft/tuning.h"

// Applies the wind, finds the contacts with rigid bodies, and saves the state for another attempt.
static void begin_body(SoftBody *body, const SoftState *state, SoftObstacle *obstacles, const SoftTick *tick,
                       double time)
{
    assert(!body->view.record->asleep);
    assert(body->attachments.count == body->view.record->pin_count);
    uint32_t vectors = 2 * body->model->node_count, rotations = body->model->rotation_count;
    body->step = tick->substep;
    if (body->model->kind == SOFT_MODAL)
        modal_update_frame(body);
    surface_points_begin(body);
    apply_wind(body, tick, time);
    attachments_begin(body, tick);
    body->grabs.count = 0;
    array_each (const SoftGrab, grab, &state->grabs)
        if (grab->id == body->view.record->id)
            grab_constraints_add(body, grab, tick);
    if (is_explicit(body))
        explicit_begin(body, tick);
    obstacles_find(body, obstacles, tick->substep);
    array_resize(&body->saved, vectors);
    array_resize(&body->saved_rotations, rotations);
    memcpy(body->saved.items, body->view.nodes, vectors * sizeof(Dvec3));
    if (rotations)
        memcpy(body->saved_rotations.items, body->view.rotations, rotations * sizeof(Dquat));
}

static void find_contacts(SoftIsland *island, double substep)
{
    island->contacts.count = 0;
    array_each (const SoftContact, untangling, &island->untangling_contacts) {
        SoftContact contact = *untangling;
        assert(contact.untangling);
        Dvec3 between = dvec3_sub(surface_point_position(&contact.surface_points[0]),
                                  surface_point_position(&contact.surface_points[1]));
        contact.row.offset = dvec3_dot(between, contact.row.normal);
        array_push(&island->contacts, contact);
    }
    array_each (NearPair, near_pair, &island->pairs)
        repulsion_refresh(near_pair, substep, &island->contacts);
    if (island->obstacles.count)
        repulsion_propagate_support(&island->contacts);
    for (uint32_t i = 0; i < island->bodies.count; i++)
        obstacles_mark_supported(island->bodies.items[i]);
}

static void restore_substep(SoftIsland *island)
{
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        SoftBody *body = island->bodies.items[i];
        memcpy(body->view.nodes, body->saved.items, body->saved.count * sizeof(Dvec3));
        if (body->saved_rotations.count)
            memcpy(body->view.rotations, body->saved_rotations.items, body->saved_rotations.count * sizeof(Dquat));
    }
    for (uint32_t i = 0; i < island->obstacles.count; i++) {
        SoftObstacle *obstacle = island->obstacles.items[i];
        assert(obstacle->dynamic);
        obstacle->velocity = obstacle->start_velocity;
        obstacle->angular_velocity = obstacle->start_angular_velocity;
        obstacle->impulse = obstacle->angular_impulse = (Dvec3){0};
    }
}

// Each body moves under its own forces, and then contacts and pins are solved by Gauss-Seidel.
static void take_step(SoftIsland *island, const SoftTick *tick, StepMoment moment)
{
    assert(moment.step > 0 && moment.pass == 0);
    for (uint32_t i = 0; i < island->obstacles.count; i++) {
        SoftObstacle *obstacle = island->obstacles.items[i];
        if (obstacle->movable)
            obstacle->velocity = dvec3_add_scaled(obstacle->velocity, obstacle->acceleration, moment.step);
    }
    uint32_t passes = 1;
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        motion_advance(island->bodies.items[i], tick, moment.elapsed);
        grab_constraints_solve(island->bodies.items[i]);
        obstacles_begin_step(island->bodies.items[i], moment);
        passes = maxu(passes, contact_passes(island->bodies.items[i]));
    }
    for (; moment.pass < passes; moment.pass++) {
        repulsion_solve(&island->contacts, moment);
        for (uint32_t i = 0; i < island->bodies.count; i++) {
            SoftBody *body = island->bodies.items[i];
            if (moment.pass < contact_passes(body)) {
                obstacles_solve(body, moment);
                attachments_solve(body, tick, moment);
            }
        }
    }
}

// Takes the substep in so many steps, and returns how many it needed.
static uint32_t attempt(SoftIsland *island, const SoftTick *tick, uint32_t steps)
{
    assert(steps >= 1 && steps <= MAX_STEPS_PER_SUBSTEP);
    double step = tick->substep / steps;
    uint64_t iterations = MIN_SPRING_ITERATIONS * island->allowance / (steps * island->step_cost);
    assert(iterations >= MIN_SPRING_ITERATIONS);
    island->bodies.items[0]->work.solver_work += steps * island->step_cost;
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        SoftBody *body = island->bodies.items[i];
        body->work.steps += steps;
        body->budget.spring_iterations = (uint32_t)iterations;
        body->step = step;
        body->step_error = 0;
        if (body->model->kind == SOFT_MODAL)
            modal_update_frame(body);
        obstacles_prepare(body);
    }
    repulsion_prepare(&island->contacts);
    for (uint32_t done = 1; done <= steps; done++)
        take_step(island, tick, (StepMoment){step, done < steps ? done * step : tick->substep, 0});
    uint32_t wanted = 1;
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        obstacles_measure(island->bodies.items[i]);
        wanted = maxu(wanted, motion_steps_wanted(island->bodies.items[i], tick, steps));
    }
    return wanted;
}

static void set_steps(SoftIsland *island, const SoftTick *tick, uint32_t steps)
{
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        SoftBody *body = island->bodies.items[i];
        uint32_t *taken = &body->view.record->steps;
        body->step = tick->substep / *taken;
        if (steps > *taken)
            motion_refine(body, (double)*taken / steps);
        assert(*taken > 0);
        *taken = steps;
    }
}

// The step sets the numerical stiffness, so a count that rose and fell with each swing would drive the swing. The count
// therefore rises at once, and falls only after a whole window of time has needed fewer.
static void note_demand(SoftRecord *record, uint32_t wanted, double substep)
{
    assert(wanted >= 1 && wanted <= MAX_STEPS_PER_SUBSTEP);
    record->next_steps = maxu(record->steps, wanted);
    record->demand = maxu(record->demand, wanted);
    if ((record->demand_time += substep) < DEMAND_WINDOW)
        return;
    if (SHRINK_RATIO * record->demand <= record->steps)
        record->next_steps = record->demand;
    record->demand = 0;
    record->demand_time = 0;
}

static void estimate_cost(SoftIsland *island)
{
    uint64_t cost = 0, points = 0, contacts = island->contacts.count;
    array_each (const SoftContact, contact, &island->contacts)
        cost += maxu(contact_cost(contact->surface_points[0].body), contact_cost(contact->surface_points[1].body));
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        const SoftBody *body = island->bodies.items[i];
        cost += motion_step_cost(body) + (uint64_t)contact_cost(body) * body->contacts.count;
        points += is_paused(body) ? 0 : body->model->point_count;
        contacts += body->contacts.count;
    }
    island->step_cost = cost;
    // Contacts beyond one a point thin the guarantee out, and a paused body has none.
    island->steps_guaranteed = (uint32_t)clampd(
        2.0 * MIN_AFFORDED_STEPS * (double)points / (double)(points + contacts + 1), 1, MIN_AFFORDED_STEPS);
    island->bodies.items[0]->work.contacts += contacts;
}

void soft_island_begin_substep(SoftIsland *island, const SoftState *state, SoftObstacle *obstacles,
                               const SoftTick *tick, double time)
{
    assert(island->bodies.count > 0);
    island->steps_wanted = 1;
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        SoftBody *body = island->bodies.items[i];
        begin_body(body, state, obstacles, tick, time);
        island->steps_wanted =
            maxu(island->steps_wanted, maxu(body->view.record->next_steps, motion_fewest_steps(body, tick)));
    }
    find_contacts(island, tick->substep);
    estimate_cost(island);
}

void soft_island_solve_substep(SoftIsland *island, const SoftTick *tick)
{
    assert(island->step_cost > 0);
    assert(island->steps_wanted >= 1 && island->steps_guaranteed >= 1);
    if (island->allowance < island->steps_guaranteed * island->step_cost)
        island->allowance = island->steps_guaranteed * island->step_cost;
    uint32_t afforded = minu((uint32_t)(island->allowance / island->step_cost), MAX_STEPS_PER_SUBSTEP);
    uint32_t steps = minu(island->steps_wanted, afforded), wanted = 0;
    for (int attempts = 1;; attempts++, steps = minu(wanted, afforded)) {
        set_steps(island, tick, steps);
        wanted = attempt(island, tick, steps);
        if (minu(wanted, afforded) <= ceil(RETRY_RATIO * steps) || attempts == MAX_ATTEMPTS)
            break;
        restore_substep(island);
    }
    for (uint32_t i = 0; i < island->bodies.count; i++) {
        SoftBody *body = island->bodies.items[i];
        note_demand(body->view.record, wanted, tick->substep);
        if (is_explicit(body))
            explicit_end(body);
        if (body->model->kind == SOFT_MODAL)
            modal_update_frame(body);
    }
}

void soft_island_free(SoftIsland *island)
{
    array_free(&island->bodies);
    array_free(&island->obstacles);
    array_free(&island->pairs);
    array_free(&island->untangling_contacts);
    array_free(&island->contacts);
}
