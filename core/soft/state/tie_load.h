// How a rigid body shifts and turns as it draws many points of equal mass to their anchors on it, all at once.
#pragma once

#include "math/precise.h"

// A zeroed one has no points.
typedef struct {
    uint32_t count;
    Dvec3 arms, errors, moments; // sums over the points
    Dmat3 spread;
    Dvec3 shift, rotation_vector; // once it is settled
} TieLoad;

// `error` leads from a point to its anchor, which is at `arm` from the body's centre.
void tie_load_add(TieLoad *load, Dvec3 arm, Dvec3 error);

// `pliancy` is the time for which an impulse moves the body, over how far it moves a point. Leaves the count at 0.
void tie_load_settle(TieLoad *load, Dvec3 inverse_mass, Dmat3 inverse_inertia, double pliancy);
