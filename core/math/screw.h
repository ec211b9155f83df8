// Rotation vectors, and the screw motion between two poses (Chasles's theorem).
#pragma once

#include "math/precise.h"

// The turn about a vector by its length, and the shortest such vector for a rotation.
dquat rotation_from_vector(dvec3 rotation_vector);
dvec3 rotation_to_vector(dquat rotation);

// The shortest rotation that takes one unit vector to another.
dquat rotation_between(dvec3 from, dvec3 to);

// A steady turn about a fixed line with a steady slide along it, over a time from 0 to 1.
typedef struct {
    pose start;
    dvec3 rotation_vector; // the angular velocity
    dvec3 velocity;        // of the frame's origin, at the start
} screw;

screw screw_between(pose from, pose to);
pose screw_at(const screw *motion, double time);
