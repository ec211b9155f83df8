// Telling a graze from a hit when the gap is too small for double precision, as between aligned corners.
#pragma once

#include "geometry/continuous.h"

// Returns a time after `time` up to which the features surely do not touch, or `time` itself if it finds no proof. The
// first `first_count` points are one feature. They are projected along `view`, for which their relative velocity is the
// best choice.
double graze_clear_until(const MovingPoints *motion, int first_count, Dvec3 view, double time);
