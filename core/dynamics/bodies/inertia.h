// How a body answers to forces and impulses, its locks included.
#pragma once

#include "dynamics/bodies/bodies.h"

// Along each world axis.
vec3 body_inverse_mass(const body_set *bodies, uint32_t body);

// The symmetric square root of the inverse inertia in world axes. It turns a "spin", whose square is twice the
// rotational energy, into an angular velocity. Zero for a body that is not dynamic.
mat3 body_root_response(const body_set *bodies, uint32_t body, quat rotation);

mat3 body_inverse_inertia(const body_set *bodies, uint32_t body, quat rotation);

// The spin that the root response turns into this angular velocity, less any part about locked axes.
vec3 body_spin(const body_set *bodies, uint32_t body, quat rotation, vec3 angular_velocity);

vec3 body_angular_momentum(const body_set *bodies, uint32_t body, quat rotation, vec3 angular_velocity);

// From gravity, lasting forces and grabs.
static inline vec3 body_acceleration(const body_set *bodies, uint32_t body, vec3 gravity)
{
    const body_traits *traits = &bodies->traits.items[body];
    vec3 acceleration = vec3_scale(gravity, traits->gravity_scale);
    if (!(traits->flags & BODY_DRIVEN))
        return acceleration;
    const body_settings *settings = &bodies->settings.items[body];
    vec3 force = vec3_add(narrow(settings->force), settings->pull_force);
    return vec3_multiply(vec3_add_scaled(acceleration, force, traits->inverse_mass), free_axes(settings->lock));
}
