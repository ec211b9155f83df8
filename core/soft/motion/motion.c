#include "soft/motion/motion.h"

#include "soft/contact/attachments.h"
#include "soft/motion/tuning.h"

static void constrain(SoftBody *body, const SoftKernels *kernels, StepMoment moment)
{
    if (body->model->kind == SOFT_CLOTH)
        cloth_constrain(body, kernels, moment);
    else if (body->model->kind == SOFT_STRANDS)
        strands_constrain(body);
    else
        springs_constrain(body);
}

// A step of position-based dynamics: predict the positions, solve the links, and take the velocities from the move.
static void advance_points(SoftBody *body, const SoftTick *tick, double elapsed)
{
    assert(body->model->node_count == body->model->point_count);
    assert(body->previous.count > body->model->node_count);
    uint32_t count = body->model->node_count;
    Dvec3 *nodes = body->view.nodes, *velocities = body->view.velocities, *previous = body->previous.items;
    StepMoment moment = {body->step, elapsed, 0};
    Dvec3 fall = is_explicit(body) ? (Dvec3){0} : dvec3_scale(tick->gravity, body->step);
    tick->kernels->predict_positions(nodes, previous, velocities, count, fall, body->step);
    attachments_couple(body, tick, elapsed);
    if (!is_explicit(body))
        constrain(body, tick->kernels, moment);
    attachments_uncouple(body);
    tick->kernels->find_velocities(velocities, nodes, previous, count, body->step);
    attachments_solve(body, tick, moment);
}

void motion_advance(SoftBody *body, const SoftTick *tick, double elapsed)
{
    assert(body->step > 0 && body->step <= tick->substep);
    if (body->model->kind == SOFT_LATTICE)
        lattice_advance(body, tick);
    else if (body->model->kind == SOFT_MODAL)
        modal_advance(body, tick);
    else
        advance_points(body, tick, elapsed);
}

uint32_t motion_fewest_steps(const SoftBody *body, const SoftTick *tick)
{
    bool lattice = body->model->kind == SOFT_LATTICE && !is_explicit(body);
    return lattice ? lattice_steps(&body->model->lattice, tick->substep) : 1;
}

uint64_t motion_step_cost(const SoftBody *body)
{
    const carom_soft_model *model = body->model;
    uint64_t nodes = model->node_count, pins = (uint64_t)PIN_COST * body->attachments.count;
    if (model->kind == SOFT_CLOTH)
        return pins + nodes;
    if (model->kind == SOFT_STRANDS)
        return pins + STRAND_POINT_COST * nodes;
    if (model->kind == SOFT_SPRINGS)
        return pins + (is_explicit(body) ? nodes : SPRING_COST * (nodes + model->links.count));
    if (model->kind == SOFT_LATTICE)
        return pins + (uint64_t)LATTICE_CELL_COST * model->lattice.cells.count + nodes * body->grabs.count;
    return pins * (1 + model->modes.width / MODES_PER_CONTACT_COST) + LATTICE_CELL_COST + nodes;
}

// The error goes as the step squared, so steps·√error steps would just meet the allowance.
uint32_t motion_steps_wanted(SoftBody *body, const SoftTick *tick, uint32_t steps)
{
    assert(steps == body->view.record->steps);
    if (is_explicit(body) || soft_is_solid(body->model))
        return motion_fewest_steps(body, tick);
    if (body->model->kind == SOFT_CLOTH)
        cloth_measure(body);
    else if (body->model->kind == SOFT_SPRINGS)
        springs_measure(body);
    return (uint32_t)clampd(ceil(steps * sqrt(body->step_error)), 1, MAX_STEPS_PER_SUBSTEP);
}

void motion_refine(SoftBody *body, double ratio)
{
    assert(ratio > 0 && ratio < 1);
    const carom_spring *links = body->model->links.items;
    uint32_t count = slack_link_count(body->model);
    for (uint32_t i = 0; i < count; i++) {
        double *slack = link_slack(&body->view, &links[i]);
        *slack += numerical_stretch_fraction(body, &links[i]) * (1 - ratio * ratio) *
                  maxd(link_stretch(&body->view, &links[i]) - *slack, 0);
    }
}

void motion_take_up_slack(SoftBody *body, double duration)
{
    assert(duration > 0);
    double kept = SLACK_TIME / (SLACK_TIME + duration);
    const carom_spring *links = body->model->links.items;
    for (uint32_t i = 0, count = slack_link_count(body->model); i < count; i++) {
        double *slack = link_slack(&body->view, &links[i]);
        if (*slack == 0)
            continue;
        // Slack beyond a link's present stretch goes at once, since removing it does no work.
        *slack = mind(kept * *slack, link_stretch(&body->view, &links[i]));
        *slack = *slack > MIN_SLACK * links[i].length ? *slack : 0;
    }
}
