// Checks of the numbers in a state. NaN passes none of them.
#pragma once

#include <string.h>

#include "math/precise.h"

// Wider than what a caller may give, as a step takes things farther and faster than that.
#define MAX_STATE_POSITION 1e12
#define MAX_STATE_SPEED 1e9

static inline bool is_within_reach(Dvec3 vector, double limit)
{
    return fabs(vector.x) <= limit && fabs(vector.y) <= limit && fabs(vector.z) <= limit;
}

static inline bool is_unit(double length_squared)
{
    return fabs(length_squared - 1) < 0.01;
}

// For `size` bytes that hold nothing but floats.
static inline bool are_finite(const void *floats, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(float)) {
        float value;
        memcpy(&value, (const char *)floats + at, sizeof value);
        if (!isfinite(value))
            return false;
    }
    return true;
}

static inline bool is_zeroed(const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++)
        if (((const char *)bytes)[at])
            return false;
    return true;
}
