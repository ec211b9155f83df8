// A body's inverse mass and inertia, with its locked axes taken into account.
#pragma once

#include "dynamics/bodies/bodies.h"

// Along each world axis.
Vec3 body_inverse_mass(const BodySet *bodies, uint32_t body);

// I^-½: the symmetric square root of the inverse inertia tensor, in world axes. It is zero for a body that is not
// dynamic.
Mat3 body_inverse_root_inertia(const BodySet *bodies, uint32_t body, Quat rotation);

Mat3 body_inverse_inertia(const BodySet *bodies, uint32_t body, Quat rotation);

// s = I^½ w, the form in which the solver keeps an angular velocity w. Any part about a locked axis is dropped.
Vec3 body_spin(const BodySet *bodies, uint32_t body, Quat rotation, Vec3 angular_velocity);

// Both of those for the body's present motion, for half the work.
Mat3 body_inverse_root_and_spin(const BodySet *bodies, uint32_t body, Vec3 *spin);

// These two ignore locks.
Mat3 body_inertia(const BodySet *bodies, uint32_t body, Quat rotation);
Vec3 body_angular_momentum(const BodySet *bodies, uint32_t body, Quat rotation, Vec3 angular_velocity);

// From gravity, lasting forces and all that pulls in this tick.
static inline Vec3 body_acceleration(const BodySet *bodies, uint32_t body, Vec3 gravity)
{
    const BodyTraits *traits = &bodies->traits.items[body];
    Vec3 acceleration = vec3_scale(gravity, traits->gravity_scale);
    if (!(traits->flags & BODY_HAS_EXTRAS))
        return acceleration;
    const BodySettings *settings = &bodies->settings.items[body];
    Vec3 force = vec3_add(narrow(settings->force), settings->pull_force);
    return vec3_multiply(vec3_add_scaled(acceleration, force, traits->inverse_mass), free_axes(settings->lock));
}
