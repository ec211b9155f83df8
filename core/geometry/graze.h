// Telling a graze from a hit when the gap is too small for double precision, as between aligned corners.
#pragma once

#include "geometry/continuous.h"

// A time after `time` up to which the features surely do not touch, or `time` itself if there is no proof of one.
// The first `first_count` points are one feature. They are seen along `view`, best their relative velocity.
double graze_clear_until(const MovingPoints *motion, int first_count, Dvec3 view, double time);
