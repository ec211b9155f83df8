#include "server/host/limits.h"

#include <math.h>

enum { BURST_SECONDS = 2 };

bool allowance_take(allowance *left, double rate, double now)
{
    double full_at = fmax(left->full_at, now) + 1 / rate;
    if (full_at > now + BURST_SECONDS)
        return false;
    left->full_at = full_at;
    return true;
}

bool refuse_size(problem *why, const serve_options *options)
{
    return refuse(why, PROBLEM_TOO_LARGE, "", "the message is over the limit of %llu bytes (--max-message-size)",
                  (unsigned long long)options->message_size);
}

bool refuse_rate(problem *why, const serve_options *options)
{
    return refuse(why, PROBLEM_RATE_LIMITED, "",
                  "over the limit of %llu operations a second (--max-operations-per-second)",
                  (unsigned long long)options->operation_rate);
}
