// The monotonic clock.
#pragma once

#include <uv.h>

// Seconds from a fixed moment in the past.
static inline double clock_now(void)
{
    return 1e-9 * (double)uv_hrtime();
}
