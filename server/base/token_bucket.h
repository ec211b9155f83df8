// A token bucket that can be overdrawn, for costs that are known only after the work is done.
#pragma once

#include <math.h>

typedef struct {
    double rate;     // tokens a second; INFINITY for no limit
    double capacity; // tokens
    double full_at;  // the time at which it is full again, which stands for its level
} TokenBucket;

static const TokenBucket UNLIMITED_BUCKET = {.rate = INFINITY, .capacity = INFINITY};

// Negative while it is overdrawn.
static inline double token_bucket_level(const TokenBucket *bucket, double now)
{
    return bucket->full_at > now ? bucket->capacity - (bucket->full_at - now) * bucket->rate : bucket->capacity;
}

static inline void token_bucket_spend(TokenBucket *bucket, double tokens, double now)
{
    if (isfinite(bucket->rate))
        bucket->full_at = fmax(bucket->full_at, now) + tokens / bucket->rate;
}

// Seconds until it is no longer overdrawn; 0 if it is not.
static inline double token_bucket_wait(const TokenBucket *bucket, double now)
{
    double level = token_bucket_level(bucket, now);
    return level < 0 ? -level / bucket->rate : 0;
}
