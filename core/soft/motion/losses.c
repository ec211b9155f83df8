// What takes energy from a soft body, or gives it: the wind, and friction within the material.
#include "soft/model/linear.h"
#include "soft/motion/motion.h"

static const double air_density = 1.2;                                // kg/m³
static const double face_drag = 1.2, skin_drag = 0.1, blunt_drag = 1; // coefficients
static const double gustiness = 0.12;                                 // across the wind, as a share of its speed
static const double internal_damping = 1;                             // a second

// A steady wind along a flat flag would never lift it, so the wind veers a little, in a way that does not repeat soon.
static dvec3 gust(dvec3 wind, double time)
{
    dvec3 along = dvec3_unit(wind), across = dvec3_perpendicular(along);
    double size = gustiness * dvec3_length(wind) / 2;
    return dvec3_add_scaled(dvec3_add_scaled(wind, across, size * (sine(3.1 * time) + sine(7.3 * time))),
                            dvec3_cross(along, across), size * (sine(2.3 * time) + sine(8.9 * time)));
}

// The share of its slip through the air that a point loses. `exposure` is ½·density·area·time over the mass.
static double drag_share(double exposure, double speed)
{
    return exposure * speed / (1 + exposure * speed);
}

static void blow_sheet(soft_body *body, dvec3 wind, double exposure)
{
    const carom_soft_def *def = &body->model->def;
    uint32_t across = def->resolution[0], along = def->resolution[1];
    const dvec3 *points = body->view.nodes;
    exposure *= dvec3_length(dvec3_cross(def->u, def->v));
    for (uint32_t j = 0, at = 0; j < along; j++) {
        for (uint32_t i = 0; i < across; i++, at++) {
            dvec3 u = dvec3_sub(points[at + (i + 1 < across)], points[at - (i > 0)]);
            dvec3 v = dvec3_sub(points[at + (j + 1 < along) * across], points[at - (j > 0) * across]);
            dvec3 normal = dvec3_unit(dvec3_cross(u, v)), *velocity = &body->view.velocities[at];
            dvec3 slip = dvec3_sub(wind, *velocity);
            double speed = dvec3_length(slip), skin = drag_share(skin_drag * exposure, speed);
            *velocity = dvec3_add_scaled(dvec3_add_scaled(*velocity, slip, skin), normal,
                                         dvec3_dot(slip, normal) * (drag_share(face_drag * exposure, speed) - skin));
        }
    }
}

void blow(soft_body *body, const soft_clock *clock, double time)
{
    const carom_soft_model *model = body->model;
    if (model->kind == SOFT_SPRINGS || dvec3_length_squared(clock->wind) == 0)
        return;
    dvec3 wind = gust(clock->wind, time), *velocities = body->view.velocities;
    double exposure = air_density * clock->substep / (2 * model->mass);
    if (model->kind == SOFT_SHEET) {
        blow_sheet(body, wind, exposure);
        return;
    }
    // A solid shows the wind about as much as a cube of its volume does.
    double side = soft_is_solid(model) ? cube_root(model->def.shape->mass.volume) : 0;
    exposure *= blunt_drag * (side > 0 ? side * side : 2 * model->radius * model->spacing * model->links.count);
    for (uint32_t i = 0; i < (model->kind == SOFT_MODAL ? 1 : model->node_count); i++) {
        dvec3 slip = dvec3_sub(wind, velocities[i]);
        velocities[i] = dvec3_add_scaled(velocities[i], slip, drag_share(exposure, dvec3_length(slip)));
    }
}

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
    double share = drag_share(internal_damping, clock->duration);
    for (uint32_t i = 0; i < body->model->node_count; i++) {
        dvec3 rigid =
            dvec3_add(motion.velocity, dvec3_cross(motion.spin, dvec3_sub(body->view.nodes[i], motion.center)));
        body->view.velocities[i] = dvec3_lerp(body->view.velocities[i], rigid, share);
    }
}
