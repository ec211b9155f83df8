// A progress bar on standard error, shown only on a terminal and only once the work has taken a while.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *unit;
    uint64_t total;
    bool on_terminal, shown;
    double start, next_drawing; // seconds
} Progress;

Progress progress_start(const char *unit, uint64_t total);
void progress_update(Progress *progress, uint64_t done);

// Wipes the bar if results are about to be printed where it is.
void progress_make_way(Progress *progress);

// Wipes it, before a message or at the end.
void progress_hide(Progress *progress);
