// What an iterated solve remembers of each impulse. iterate.c explains the method.
#pragma once

#include "dynamics/solver/kernels/lanes.h"

typedef struct {
    Wide before;  // the last pass
    Wide heading; // p
    Wide set_aside;
} ImpulseHistory;

_Static_assert(sizeof(ImpulseHistory) == HISTORY_FLOATS * sizeof(Wide), "the plan reserves that much");

KERNEL ImpulseHistory *histories_of(const KernelData *data, uint32_t block)
{
    return (ImpulseHistory *)(data->histories + data->blocks[block].history);
}

// The other lanes of the block must stay as they are, to the bit: which of them are there depends on LANES.
typedef struct {
    WideMask is_active, has_friction;
    Wide momentum;
    bool is_first;
} IterationLanes;

KERNEL IterationLanes lanes_of(const KernelData *data, const Iteration *iteration, uint32_t block)
{
    IterationLanes lanes = {.is_first = iteration->is_first};
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const IslandProgress *progress = &iteration->progress[constraint_in_lane(data, block, lane)->island];
        lanes.is_active[lane] = -(int32_t)progress->is_active;
        lanes.has_friction[lane] = -(int32_t)progress->has_friction;
        lanes.momentum[lane] = progress->momentum;
    }
    return lanes;
}

// Moves the impulse along its heading, as the bodies' velocities have been moved already.
KERNEL void extrapolate(Wide *impulse, ImpulseHistory *history, const IterationLanes *lanes)
{
    if (lanes->is_first) {
        history->heading = (Wide){0};
    } else {
        Wide leap = lanes->momentum * history->heading;
        history->heading = leap + (*impulse - history->before);
        *impulse = wide_select(lanes->is_active, *impulse + leap, *impulse);
    }
    history->before = *impulse;
}

// PASS_SET_ASIDE or PASS_TAKE_BACK.
KERNEL void swap_aside(Wide *impulse, ImpulseHistory *history, SolverPass pass)
{
    if (pass == PASS_SET_ASIDE)
        history->set_aside = *impulse;
    *impulse = pass == PASS_SET_ASIDE ? (Wide){0} : history->set_aside;
}
