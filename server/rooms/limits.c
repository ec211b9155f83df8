#include "server/rooms/limits.h"

#include <math.h>

enum { BURST_SECONDS = 2 };

bool allowance_take(Allowance *allowance, double rate, double now)
{
    double full_at = fmax(allowance->full_at, now) + 1 / rate;
    if (full_at > now + BURST_SECONDS)
        return false;
    allowance->full_at = full_at;
    return true;
}

bool fail_size(carom_error *error, const ServeOptions *options)
{
    return fail(error, CAROM_ERROR_TOO_LARGE, "", "the message is over the limit of %llu bytes (--max-message-size)",
                (unsigned long long)options->message_size);
}

bool fail_rate(carom_error *error, const ServeOptions *options)
{
    return fail(error, CAROM_ERROR_RATE_LIMITED, "",
                "over the limit of %llu operations a second (--max-operations-per-second)",
                (unsigned long long)options->operation_rate);
}
