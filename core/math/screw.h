// Rotation vectors, and the screw motion between two poses (Chasles's theorem).
#pragma once

#include "math/precise.h"

// The exponential map and its inverse. A rotation vector is the axis times the angle, and rotation_to_vector returns
// the shortest.
Dquat rotation_from_vector(Dvec3 rotation_vector);
Dvec3 rotation_to_vector(Dquat rotation);

// The shortest rotation that takes one unit vector to another.
Dquat rotation_between(Dvec3 from, Dvec3 to);

// A constant rotation about a fixed line with a constant translation along it, over a time from 0 to 1.
typedef struct {
    Pose start;
    Dvec3 rotation_vector; // the angular velocity
    Dvec3 velocity;        // of the frame's origin, at the start
} Screw;

Screw screw_between(Pose from, Pose to);
Pose screw_at(const Screw *motion, double time);
Dvec3 screw_origin_velocity(const Screw *motion, double time);
