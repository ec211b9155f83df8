#include "soft/energy.h"

// Modes have unit mass, so a coordinate q holds ½·q′² + ½·ω²·q².
static void add_modal_energy(const SoftView *view, Dvec3 gravity, carom_energy *energy)
{
    const carom_soft_model *model = view->model;
    Dvec3 spin = dquat_unrotate(*view->rotations, view->velocities[MODAL_ROTATION]);
    energy->kinetic += model->mass * dvec3_length_squared(view->velocities[MODAL_CENTER]) / 2 +
                       dvec3_dot(spin, dmat3_apply(model->modes.inertia, spin)) / 2;
    energy->gravitational -= model->mass * dvec3_dot(gravity, view->nodes[MODAL_CENTER]);
    for (uint32_t k = 0; k < model->modes.count; k++) {
        double coordinate = dvec3_at(view->nodes[MODAL_COORDINATES + k / 3], (int)(k % 3));
        double rate = dvec3_at(view->velocities[MODAL_COORDINATES + k / 3], (int)(k % 3));
        energy->kinetic += rate * rate / 2;
        energy->elastic += model->modes.stiffnesses[k] * coordinate * coordinate / 2;
    }
}

// A hair's first bar bends against the direction of growth. That bend spans half a segment, so it is twice as stiff as
// the others, which have the stiffness bend / spacing³.
static double root_energy(const SoftView *view, const BodySet *bodies)
{
    const carom_soft_model *model = view->model;
    Dquat rotation = widen_rotation(bodies->motions.items[view->pins->slot].rotation);
    double squares = 0;
    for (const SoftPin *root = view->pins; root < view->pins + model->def.strands; root++) {
        Dvec3 bar = dvec3_sub(view->nodes[root->point + 1], view->nodes[root->point]);
        squares +=
            dvec3_length_squared(dvec3_add_scaled(bar, dquat_rotate(rotation, root->direction), -model->spacing));
    }
    return model->def.bend / (model->spacing * model->spacing * model->spacing) * squares;
}

static double network_energy(const SoftView *view)
{
    double twice = 0;
    array_each (const carom_spring, link, &view->model->links) {
        double stretch = link_stretch(view, link);
        twice += link->stiffness * stretch * stretch;
    }
    array_each (const SoftBend, bend, &view->model->bends)
        twice += bend->stiffness * dvec3_length_squared(bend_offset(bend, view->nodes));
    return twice / 2;
}

void add_soft_energy(const SoftView *view, const BodySet *bodies, Dvec3 gravity, carom_energy *energy)
{
    const carom_soft_model *model = view->model;
    if (model->kind == SOFT_MODAL) {
        add_modal_energy(view, gravity, energy);
        return;
    }
    for (uint32_t i = 0; i < model->node_count; i++) {
        double mass = model->kind == SOFT_LATTICE ? model->lattice.masses[i] : point_mass(model);
        energy->kinetic += mass * dvec3_length_squared(view->velocities[i]) / 2;
        energy->gravitational -= mass * dvec3_dot(gravity, view->nodes[i]);
    }
    energy->elastic += model->kind == SOFT_LATTICE ? lattice_energy(&model->lattice, view->nodes, view->rotations)
                                                   : network_energy(view);
    if (model->def.type == CAROM_SOFT_HAIR)
        energy->elastic += root_energy(view, bodies);
}
