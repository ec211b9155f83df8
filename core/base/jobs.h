// Splitting a loop over threads. Which thread takes which range varies, so results must not depend on it.
#pragma once

#include "carom/world.h"

enum { MAX_WORKERS = 64 };

// Handles the items from `begin` up to `end`. `worker` is under jobs_workers(), and picks a thread's own scratch.
typedef void JobFunction(void *context, uint32_t begin, uint32_t end, uint32_t worker);

// Returns `jobs` for the caller's sole use, or NULL if they are absent or busy.
carom_jobs *jobs_acquire(carom_jobs *jobs);
void jobs_release(carom_jobs *jobs);

// 1 for NULL.
uint32_t jobs_workers(const carom_jobs *jobs);

// Covers `count` items in ranges that start at multiples of `grain`, and returns when all are done. With NULL `jobs`,
// or too few items to share, the caller does it all. Loops do not nest.
void jobs_for(carom_jobs *jobs, uint32_t count, uint32_t grain, JobFunction *function, void *context);
