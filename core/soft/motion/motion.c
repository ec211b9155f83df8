#include "soft/motion/motion.h"

#include "soft/contact/ties.h"

static const double slack_time = 0.25; // seconds in which most of it is taken up

static void constrain(SoftBody *body, const SoftKernels *kernels, StepMoment moment)
{
    if (body->model->kind == SOFT_SHEET)
        sheet_constrain(body, kernels, moment);
    else if (body->model->kind == SOFT_STRANDS)
        strands_constrain(body);
    else
        springs_constrain(body);
}

static void advance_points(SoftBody *body, const SoftClock *clock, double elapsed)
{
    uint32_t count = body->model->node_count;
    Dvec3 *nodes = body->view.nodes, *velocities = body->view.velocities, *previous = body->previous.items;
    StepMoment moment = {body->step, elapsed, 0};
    Dvec3 fall = is_explicit(body) ? (Dvec3){0} : dvec3_scale(clock->gravity, body->step);
    clock->kernels->fly(nodes, previous, velocities, count, fall, body->step);
    ties_lead(body, clock, elapsed);
    if (!is_explicit(body))
        constrain(body, clock->kernels, moment);
    ties_hand_back(body);
    clock->kernels->find_velocities(velocities, nodes, previous, count, body->step);
    ties_solve(body, clock, moment);
}

void motion_advance(SoftBody *body, const SoftClock *clock, double elapsed)
{
    if (body->model->kind == SOFT_LATTICE)
        lattice_advance(body, clock);
    else if (body->model->kind == SOFT_MODAL)
        modal_advance(body, clock);
    else
        advance_points(body, clock, elapsed);
}

uint32_t motion_fewest_steps(const SoftBody *body, const SoftClock *clock)
{
    bool lattice = body->model->kind == SOFT_LATTICE && !is_explicit(body);
    return lattice ? lattice_steps(&body->model->lattice, clock->substep) : 1;
}

uint64_t motion_step_cost(const SoftBody *body)
{
    const carom_soft_model *model = body->model;
    uint64_t nodes = model->node_count, pins = (uint64_t)PIN_COST * body->ties.count;
    if (model->kind == SOFT_SHEET)
        return pins + nodes;
    if (model->kind == SOFT_STRANDS)
        return pins + STRAND_POINT_COST * nodes;
    if (model->kind == SOFT_SPRINGS)
        return pins + (is_explicit(body) ? nodes : SPRING_COST * (nodes + model->links.count));
    if (model->kind == SOFT_LATTICE)
        return pins + (uint64_t)LATTICE_CELL_COST * model->lattice.cells.count + nodes * body->pulls.count;
    return pins * (1 + model->modes.width / MODES_PER_CONTACT_COST) + LATTICE_CELL_COST + nodes;
}

uint32_t motion_steps_wanted(SoftBody *body, const SoftClock *clock, uint32_t steps)
{
    if (is_explicit(body) || soft_is_solid(body->model))
        return motion_fewest_steps(body, clock);
    if (body->model->kind == SOFT_SHEET)
        sheet_measure(body);
    else if (body->model->kind == SOFT_SPRINGS)
        springs_measure(body);
    return (uint32_t)clampd(ceil(steps * sqrt(body->strain)), 1, MAX_STEPS_PER_SUBSTEP);
}

void motion_refine(SoftBody *body, double ratio)
{
    const carom_spring *links = body->model->links.items;
    uint32_t count = body->model->kind == SOFT_SHEET ? slack_link_count(body->model) : 0;
    for (uint32_t i = 0; i < count; i++) {
        double *slack = link_slack(&body->view, &links[i]);
        *slack += mistaken_share(body, &links[i]) * (1 - ratio * ratio) *
                  maxd(link_stretch(&body->view, &links[i]) - *slack, 0);
    }
}

void motion_take_up_slack(SoftBody *body, double duration)
{
    double kept = slack_time / (slack_time + duration);
    const carom_spring *links = body->model->links.items;
    for (uint32_t i = 0, count = slack_link_count(body->model); i < count; i++) {
        double *slack = link_slack(&body->view, &links[i]);
        if (*slack == 0)
            continue;
        // What a link is not using goes at once, which takes no work.
        *slack = mind(kept * *slack, link_stretch(&body->view, &links[i]));
        *slack = *slack > 1e-5 * links[i].length ? *slack : 0;
    }
}
