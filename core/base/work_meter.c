#include "base/work_meter.h"

#include <assert.h>

#include "base/memory.h"

_Thread_local WorkMeter thread_work_meter;

bool work_run_within(carom_work_budget *budget, OverdraftRule rule, void (*work)(void *context), void *context)
{
    if (budget && budget->exhausted)
        return false;
    WorkMeter outer = thread_work_meter;
    thread_work_meter = (WorkMeter){budget, rule};
    bool finished = memory_guard(work, context) && !work_is_exhausted();
    thread_work_meter = outer;
    if (budget)
        budget->exhausted = !finished;
    return finished;
}

void work_overdraw(void)
{
    carom_work_budget *budget = thread_work_meter.budget;
    assert(budget);
    if (budget->extend && !budget->exhausted)
        budget->extend(budget);
    if (budget->spent <= budget->allowed)
        return;
    budget->exhausted = true;
    if (thread_work_meter.rule == OVERDRAFT_UNWINDS)
        memory_exhausted();
}
