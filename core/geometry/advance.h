// The step of conservative advancement.
#pragma once

#include "math/scalar.h"

// A lower bound on the time that a positive gap d takes to close, at a speed v, which may be negative, and an
// acceleration of at most a. It is the positive root of d = v t + a t² / 2, in whichever form does not cancel. It is
// infinite if the gap never closes.
static inline double time_to_close(double gap, double speed, double acceleration)
{
    double root = sqrt(speed * speed + 2 * acceleration * gap);
    if (speed > 0)
        return 2 * gap / (speed + root);
    return acceleration > 0 ? (root - speed) / acceleration : INFINITY;
}
