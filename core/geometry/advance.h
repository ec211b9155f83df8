// The step of conservative advancement.
#pragma once

#include "math/scalar.h"

// How long a positive gap lasts at least, if it closes at `speed` (which may be negative) and that speed grows by at
// most `acceleration`. Infinite if it never closes.
static inline double time_to_close(double gap, double speed, double acceleration)
{
    double root = sqrt(speed * speed + 2 * acceleration * gap);
    if (speed > 0)
        return 2 * gap / (speed + root);
    return acceleration > 0 ? (root - speed) / acceleration : INFINITY;
}
