// How a body answers to forces and impulses, its locks included.
#pragma once

#include "dynamics/bodies/bodies.h"

// Along each world axis.
Vec3 body_inverse_mass(const BodySet *bodies, uint32_t body);

// The symmetric square root of the inverse inertia in world axes. It turns a "spin", whose square is twice the
// rotational energy, into an angular velocity. Zero for a body that is not dynamic.
Mat3 body_root_response(const BodySet *bodies, uint32_t body, Quat rotation);

Mat3 body_inverse_inertia(const BodySet *bodies, uint32_t body, Quat rotation);

// The spin that the root response turns into this angular velocity, less any part about locked axes.
Vec3 body_spin(const BodySet *bodies, uint32_t body, Quat rotation, Vec3 angular_velocity);

Vec3 body_angular_momentum(const BodySet *bodies, uint32_t body, Quat rotation, Vec3 angular_velocity);

// From gravity, lasting forces and grabs.
static inline Vec3 body_acceleration(const BodySet *bodies, uint32_t body, Vec3 gravity)
{
    const BodyTraits *traits = &bodies->traits.items[body];
    Vec3 acceleration = vec3_scale(gravity, traits->gravity_scale);
    if (!(traits->flags & BODY_DRIVEN))
        return acceleration;
    const BodySettings *settings = &bodies->settings.items[body];
    Vec3 force = vec3_add(narrow(settings->force), settings->pull_force);
    return vec3_multiply(vec3_add_scaled(acceleration, force, traits->inverse_mass), free_axes(settings->lock));
}
