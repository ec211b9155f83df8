// How soft bodies read and push rigid ones between the substeps of a solve.
#pragma once

#include "math/precise.h"

typedef struct solver solver;

typedef struct {
    dvec3 center; // of mass, which is the origin of the shape's centred frame
    quat rotation;
    vec3 velocity, angular_velocity;
    vec3 acceleration;    // that gravity and lasting forces are about to give it
    vec3 inverse_mass;    // along each world axis, as one may be locked; zero if the body is asleep or not dynamic
    mat3 inverse_inertia; // in world axes
} coupled_body;

// Any body, by its slot, as it stands at this point of the tick. Threads may read at once.
coupled_body solver_read_body(const solver *solve, uint32_t body);

// The angular impulse is about the centre of mass. Does nothing to a body that is asleep or not dynamic.
void solver_push_body(solver *solve, uint32_t body, vec3 impulse, vec3 angular_impulse);
