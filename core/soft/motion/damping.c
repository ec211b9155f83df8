// Friction within a soft body's material, which slows all but its rigid motion.
#include "soft/model/linear.h"
#include "soft/motion/motion.h"

static const double internal_damping = 1; // a second

typedef struct {
    dvec3 center, velocity, spin;
} rigid_motion;

// The rigid motion with the same momentum and angular momentum.
static rigid_motion mean_motion(const soft_body *body)
{
    const carom_soft_model *model = body->model;
    const dvec3 *nodes = body->view.nodes, *velocities = body->view.velocities;
    dvec3 offset = {0}, velocity = {0}, momentum = {0};
    dmat3 spread = {0};
    double even = 1.0 / model->node_count;
    for (uint32_t i = 0; i < model->node_count; i++) {
        dvec3 arm = dvec3_sub(nodes[i], nodes[0]);
        double share = model->kind == SOFT_LATTICE ? model->lattice.masses[i] / model->mass : even;
        dvec3 moment = dvec3_scale(arm, share);
        offset = dvec3_add(offset, moment);
        velocity = dvec3_add_scaled(velocity, velocities[i], share);
        momentum = dvec3_add(momentum, dvec3_cross(moment, velocities[i]));
        spread = dmat3_add(spread, dmat3_outer(moment, arm));
    }
    spread = dmat3_add(spread, dmat3_outer(offset, dvec3_negate(offset)));
    return (rigid_motion){dvec3_add(nodes[0], offset), velocity,
                          spin_of(spread, dvec3_sub(momentum, dvec3_cross(offset, velocity)))};
}

// A free body keeps both momenta. One that hangs from something fixed comes to rest against that.
void dampen(soft_body *body, const soft_clock *clock)
{
    if (body->model->kind == SOFT_SPRINGS || body->model->kind == SOFT_MODAL)
        return;
    const soft_obstacle *fixed = NULL;
    array_each (const soft_tie, tie, &body->ties)
        if (!fixed && !tie->obstacle->dynamic)
            fixed = tie->obstacle;
    rigid_motion motion = fixed ? (rigid_motion){fixed->center, fixed->velocity, {0, 0, 0}} : mean_motion(body);
    double loss = internal_damping * clock->duration, share = loss / (1 + loss);
    for (uint32_t i = 0; i < body->model->node_count; i++) {
        dvec3 rigid =
            dvec3_add(motion.velocity, dvec3_cross(motion.spin, dvec3_sub(body->view.nodes[i], motion.center)));
        body->view.velocities[i] = dvec3_lerp(body->view.velocities[i], rigid, share);
    }
}
