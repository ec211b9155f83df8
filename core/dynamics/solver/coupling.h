// How soft bodies read and push rigid ones between the substeps of a solve.
#pragma once

#include "math/precise.h"

typedef struct Solver Solver;
typedef struct BatchRun BatchRun;

typedef struct {
    Dvec3 center; // of mass, which is the origin of the shape's centred frame
    Quat rotation;
    Vec3 velocity, angular_velocity;
    Vec3 acceleration;    // that gravity and lasting forces are about to give it
    Vec3 inverse_mass;    // along each world axis, as one may be locked; zero if the body is asleep or not dynamic
    Mat3 inverse_inertia; // in world axes
} CoupledBody;

// Any body, by its slot, as it stands at this point of the tick. Threads may read at once.
CoupledBody solver_read_body(const Solver *solver, uint32_t body);

// The angular impulse is about the centre of mass. Does nothing to a body that is asleep or not dynamic.
void solver_push_body(Solver *solver, uint32_t body, Vec3 impulse, Vec3 angular_impulse);
