// The drag of the wind on a soft body.
#include "soft/motion/motion.h"
#include "soft/motion/tuning.h"

// A steady wind along a flat flag would never lift it, so the wind veers a little, in a way that does not repeat soon.
static Dvec3 gust(Dvec3 wind, double time)
{
    Dvec3 along = dvec3_unit(wind), across = dvec3_perpendicular(along);
    double size = GUSTINESS * dvec3_length(wind) / 2;
    return dvec3_add_scaled(
        dvec3_add_scaled(wind, across, size * (sine(GUST_FREQUENCIES[0] * time) + sine(GUST_FREQUENCIES[1] * time))),
        dvec3_cross(along, across), size * (sine(GUST_FREQUENCIES[2] * time) + sine(GUST_FREQUENCIES[3] * time)));
}

// The fraction of its speed v through the air that a point loses. Quadratic drag, v′ = −ρ·C·A·v² / (2·m), leaves v / (1
// + e·v) after a time t, where e = ρ·C·A·t / (2·m) is the `exposure`.
static double drag_share(double exposure, double speed)
{
    assert(!(exposure < 0) && !(speed < 0));
    return exposure * speed / (1 + exposure * speed);
}

static void apply_wind_to_cloth(SoftBody *body, Dvec3 wind, double exposure)
{
    assert(body->model->kind == SOFT_CLOTH);
    const carom_soft_def *def = &body->model->def;
    uint32_t across = def->resolution[0], along = def->resolution[1];
    const Dvec3 *points = body->view.nodes;
    exposure *= dvec3_length(dvec3_cross(def->u, def->v));
    for (uint32_t j = 0, at = 0; j < along; j++) {
        for (uint32_t i = 0; i < across; i++, at++) {
            Dvec3 u = dvec3_sub(points[at + (i + 1 < across)], points[at - (i > 0)]);
            Dvec3 v = dvec3_sub(points[at + (j + 1 < along) * across], points[at - (j > 0) * across]);
            Dvec3 normal = dvec3_unit(dvec3_cross(u, v)), *velocity = &body->view.velocities[at];
            Dvec3 slip = dvec3_sub(wind, *velocity);
            double speed = dvec3_length(slip), skin = drag_share(SKIN_DRAG * exposure, speed);
            *velocity = dvec3_add_scaled(dvec3_add_scaled(*velocity, slip, skin), normal,
                                         dvec3_dot(slip, normal) * (drag_share(PLATE_DRAG * exposure, speed) - skin));
        }
    }
}

void apply_wind(SoftBody *body, const SoftTick *tick, double time)
{
    const carom_soft_model *model = body->model;
    if (model->kind == SOFT_SPRINGS || dvec3_length_squared(tick->wind) == 0)
        return;
    Dvec3 wind = gust(tick->wind, time), *velocities = body->view.velocities;
    double exposure = AIR_DENSITY * tick->substep / (2 * model->mass);
    if (model->kind == SOFT_CLOTH) {
        apply_wind_to_cloth(body, wind, exposure);
        return;
    }
    // A solid shows the wind about as much as a cube of its volume does.
    double side = soft_is_solid(model) ? cube_root(model->def.shape->mass.volume) : 0;
    exposure *= BLUNT_DRAG * (side > 0 ? side * side : 2 * model->radius * model->spacing * model->links.count);
    for (uint32_t i = 0; i < (model->kind == SOFT_MODAL ? 1 : model->node_count); i++) {
        Dvec3 slip = dvec3_sub(wind, velocities[i]);
        velocities[i] = dvec3_add_scaled(velocities[i], slip, drag_share(exposure, dvec3_length(slip)));
    }
}
