// A world's mechanical energy.
#include "soft/energy.h"

#include "dynamics/bodies/inertia.h"
#include "dynamics/joints/readings.h"
#include "world/world.h"

static void add_body_energy(const BodySet *bodies, uint32_t body, Dvec3 gravity, carom_energy *energy)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    const BodyTraits *traits = body_traits_of(bodies, body);
    energy->kinetic += traits->mass * dvec3_length_squared(widen(motion->velocity)) / 2;
    energy->gravitational -= (double)traits->mass * traits->gravity_scale * dvec3_dot(gravity, motion->center);
    if (bitset_has(&bodies->awake, body))
        energy->kinetic += vec3_length_squared(body_spin(bodies, body, motion->rotation, motion->angular_velocity)) / 2;
}

// That of the springs between bodies with a `stiffness`.
static double contact_energy(const ContactSet *contacts, const Contact *contact)
{
    double twice = 0;
    manifolds_each (at, contacts, contact) {
        const Manifold *manifold = &contacts->manifolds.items[at];
        for (uint32_t i = 0; i < manifold->count; i++) {
            double depth = maxd(-manifold->separations[i], 0);
            twice += manifold->stiffness * depth * depth;
        }
    }
    return twice / 2;
}

carom_energy carom_world_energies(const carom_world *world)
{
    carom_energy energy = {0};
    for (uint32_t body = 0; body < world->bodies.traits.count; body++)
        if (body_has(&world->bodies, body, BODY_DYNAMIC))
            add_body_energy(&world->bodies, body, world->settings.gravity, &energy);
    for (uint32_t i = 0; i < world->joints.records.count; i++)
        energy.elastic += world->joints.records.items[i].id ? joint_energy(&world->joints, &world->bodies, i) : 0;
    bitset_each (i, &world->contacts.active)
        if (world->contacts.pairs.items[i].flags & CONTACT_COMPLIANT)
            energy.elastic += contact_energy(&world->contacts, &world->contacts.pairs.items[i]);
    for (uint32_t i = 0; i < world->soft.state.records.count; i++) {
        SoftView view = soft_view_at(&world->soft.state, i);
        add_soft_energy(&view, &world->bodies, world->settings.gravity, &energy);
    }
    return energy;
}

double carom_world_energy(const carom_world *world)
{
    carom_energy energy = carom_world_energies(world);
    return energy.kinetic + energy.gravitational + energy.elastic;
}
