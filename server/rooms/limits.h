// The limits on what a client sends: how often, and how much at once.
#pragma once

#include "server/base/options.h"

// A token bucket, kept as the time at which it will be full again. A zeroed one is full.
typedef struct {
    double full_at;
} Allowance;

bool allowance_take(Allowance *allowance, double rate, double now);

// Each names its flag, and returns false.
bool fail_rate(carom_error *error, const ServeOptions *options);
bool fail_size(carom_error *error, const ServeOptions *options);
