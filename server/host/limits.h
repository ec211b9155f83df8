// The limits on what a client sends: how often, and how much at once.
#pragma once

#include "server/base/options.h"

// A token bucket, kept as the time at which it will be full again. A zeroed one is full.
typedef struct {
    double full_at;
} allowance;

bool allowance_take(allowance *left, double rate, double now);

// Each names its flag, and returns false.
bool refuse_rate(problem *why, const serve_options *options);
bool refuse_size(problem *why, const serve_options *options);
