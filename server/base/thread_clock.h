// The processor time of the calling thread. Clients are charged by it, so that none pays for a busy machine.
#pragma once

#include <time.h>

// In seconds.
static inline double thread_clock_now(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}
