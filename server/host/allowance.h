// A limit on how often something may happen.
#pragma once

#include <math.h>
#include <stdbool.h>

// A token bucket, kept as the time at which it will be full again. A zeroed one is full.
typedef struct {
    double full_at;
} allowance;

enum { BURST_SECONDS = 2 };

static inline bool allowance_take(allowance *left, double rate, double now)
{
    double full_at = fmax(left->full_at, now) + 1 / rate;
    if (full_at > now + BURST_SECONDS)
        return false;
    left->full_at = full_at;
    return true;
}
