// How a rigid body shifts and turns as it draws many points of equal mass to their anchors on it, all at once.
#pragma once

#include "math/precise.h"

// A zeroed one has no points.
typedef struct {
    uint32_t count;
    dvec3 arms, errors, moments; // sums over the points
    dmat3 spread;
    dvec3 shift, rotation_vector; // once it is settled
} tie_load;

// `error` leads from a point to its anchor, which is at `arm` from the body's centre.
void tie_load_add(tie_load *load, dvec3 arm, dvec3 error);

// `pliancy` is the time for which an impulse moves the body, over how far it moves a point. Leaves the count at 0.
void tie_load_settle(tie_load *load, dvec3 inverse_mass, dmat3 inverse_inertia, double pliancy);
