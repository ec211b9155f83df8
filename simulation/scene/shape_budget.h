// The work that the shapes of one message may take. It is given out in slices, so that the host can call it off.
#pragma once

#include <stdatomic.h>

#include "carom/types.h"

typedef struct {
    carom_work_budget slice; // first, so that its address is that of the whole
    uint64_t allowed;
    const atomic_bool *cancelled; // may be NULL; another thread sets it
} ShapeBudget;

static inline void shape_budget_extend(carom_work_budget *slice)
{
    enum { SLICE = 1000000 }; // about 10 ms
    const ShapeBudget *budget = (const ShapeBudget *)slice;
    if (!budget->cancelled || !atomic_load(budget->cancelled))
        slice->allowed = slice->spent + SLICE < budget->allowed ? slice->spent + SLICE : budget->allowed;
}

static inline ShapeBudget shape_budget_of(uint64_t allowed, const atomic_bool *cancelled)
{
    return (ShapeBudget){{.extend = shape_budget_extend}, allowed, cancelled};
}
