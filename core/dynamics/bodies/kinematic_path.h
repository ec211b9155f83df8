// Kinematic bodies that follow keyframes, along the screw motion from each to the next.
#pragma once

#include "dynamics/bodies/bodies.h"
#include "dynamics/bodies/tick.h"

// `time` is on the world's clock, in seconds.
Pose path_pose(const KinematicPath *path, bool loop, double time);
bool path_is_running(const BodySet *bodies, uint32_t body, double time);

// How a body gets to where its path is at the end of the tick.
typedef struct {
    Pose target;
    bool jumps; // it is to be teleported there, and its velocities are zero
    Dvec3 velocity, angular_velocity;
} PathStep;

PathStep path_step(const BodySet *bodies, uint32_t body, const TickSettings *tick);
