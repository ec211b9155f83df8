// The monotonic clock, and the date.
#pragma once

#include <time.h>
#include <uv.h>

// Seconds from a fixed moment in the past.
static inline double clock_now(void)
{
    return 1e-9 * (double)uv_hrtime();
}

// Seconds since 1970.
static inline double clock_date(void)
{
    return (double)time(NULL);
}
