// The drag of the wind on a soft body.
#include "soft/motion/motion.h"

static const double air_density = 1.2;                                // kg/m³
static const double face_drag = 1.2, skin_drag = 0.1, blunt_drag = 1; // coefficients
static const double gustiness = 0.12;                                 // across the wind, as a share of its speed

// A steady wind along a flat flag would never lift it, so the wind veers a little, in a way that does not repeat soon.
static Dvec3 gust(Dvec3 wind, double time)
{
    Dvec3 along = dvec3_unit(wind), across = dvec3_perpendicular(along);
    double size = gustiness * dvec3_length(wind) / 2;
    return dvec3_add_scaled(dvec3_add_scaled(wind, across, size * (sine(3.1 * time) + sine(7.3 * time))),
                            dvec3_cross(along, across), size * (sine(2.3 * time) + sine(8.9 * time)));
}

// The share of its slip through the air that a point loses. `exposure` is ½·density·area·time over the mass.
static double drag_share(double exposure, double speed)
{
    return exposure * speed / (1 + exposure * speed);
}

static void blow_sheet(SoftBody *body, Dvec3 wind, double exposure)
{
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
            double speed = dvec3_length(slip), skin = drag_share(skin_drag * exposure, speed);
            *velocity = dvec3_add_scaled(dvec3_add_scaled(*velocity, slip, skin), normal,
                                         dvec3_dot(slip, normal) * (drag_share(face_drag * exposure, speed) - skin));
        }
    }
}

void apply_wind(SoftBody *body, const SoftClock *clock, double time)
{
    const carom_soft_model *model = body->model;
    if (model->kind == SOFT_SPRINGS || dvec3_length_squared(clock->wind) == 0)
        return;
    Dvec3 wind = gust(clock->wind, time), *velocities = body->view.velocities;
    double exposure = air_density * clock->substep / (2 * model->mass);
    if (model->kind == SOFT_SHEET) {
        blow_sheet(body, wind, exposure);
        return;
    }
    // A solid shows the wind about as much as a cube of its volume does.
    double side = soft_is_solid(model) ? cube_root(model->def.shape->mass.volume) : 0;
    exposure *= blunt_drag * (side > 0 ? side * side : 2 * model->radius * model->spacing * model->links.count);
    for (uint32_t i = 0; i < (model->kind == SOFT_MODAL ? 1 : model->node_count); i++) {
        Dvec3 slip = dvec3_sub(wind, velocities[i]);
        velocities[i] = dvec3_add_scaled(velocities[i], slip, drag_share(exposure, dvec3_length(slip)));
    }
}
