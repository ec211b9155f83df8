// Internal damping: each velocity decays towards the body's rigid motion (Müller et al., "Position Based Dynamics",
// 2007).
#include "soft/model/linear.h"
#include "soft/motion/motion.h"
#include "soft/motion/tuning.h"

typedef struct {
    Dvec3 center, velocity, angular_velocity;
} RigidMotion;

// The rigid motion with the same momentum and angular momentum.
static RigidMotion mean_motion(const SoftBody *body)
{
    assert(body->model->kind != SOFT_MODAL && body->model->node_count > 0);
    const carom_soft_model *model = body->model;
    const Dvec3 *nodes = body->view.nodes, *velocities = body->view.velocities;
    Dvec3 offset = {0}, velocity = {0}, momentum = {0};
    Dmat3 spread = {0};
    double even = 1.0 / model->node_count;
    for (uint32_t i = 0; i < model->node_count; i++) {
        Dvec3 arm = dvec3_sub(nodes[i], nodes[0]);
        double share = model->kind == SOFT_LATTICE ? model->lattice.masses[i] / model->mass : even;
        Dvec3 moment = dvec3_scale(arm, share);
        offset = dvec3_add(offset, moment);
        velocity = dvec3_add_scaled(velocity, velocities[i], share);
        momentum = dvec3_add(momentum, dvec3_cross(moment, velocities[i]));
        spread = dmat3_add(spread, dmat3_outer(moment, arm));
    }
    spread = dmat3_add(spread, dmat3_outer(offset, dvec3_negate(offset)));
    return (RigidMotion){dvec3_add(nodes[0], offset), velocity,
                         angular_velocity_of(spread, dvec3_sub(momentum, dvec3_cross(offset, velocity)))};
}

// A free body keeps both momenta. One that hangs from something fixed comes to rest against that.
void apply_damping(SoftBody *body, const SoftTick *tick)
{
    if (body->model->kind == SOFT_SPRINGS || body->model->kind == SOFT_MODAL)
        return;
    const SoftObstacle *fixed = NULL;
    array_each (const Attachment, attachment, &body->attachments)
        if (!fixed && !attachment->obstacle->dynamic)
            fixed = attachment->obstacle;
    RigidMotion motion = fixed ? (RigidMotion){fixed->center, fixed->velocity, {0, 0, 0}} : mean_motion(body);
    double loss = INTERNAL_DAMPING * tick->duration, share = loss / (1 + loss);
    for (uint32_t i = 0; i < body->model->node_count; i++) {
        Dvec3 rigid = dvec3_add(motion.velocity,
                                dvec3_cross(motion.angular_velocity, dvec3_sub(body->view.nodes[i], motion.center)));
        body->view.velocities[i] = dvec3_lerp(body->view.velocities[i], rigid, share);
    }
}
