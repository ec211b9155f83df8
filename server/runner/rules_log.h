// Logs what a world's rules print, and their errors. Rules can fail at every tick, so the lines are rationed.
#pragma once

#include "simulation/state/outcome.h"

enum { REMEMBERED_ERRORS = 8 };

// A zeroed one has logged nothing.
typedef struct {
    double period_end; // seconds
    unsigned printed_count, error_count;
    uint64_t errors[REMEMBERED_ERRORS]; // hashes of the texts of this period's
    uint64_t left_out;                  // lines
} RulesLog;

// Logs each error once in a period.
void rules_log_write(RulesLog *log, const char *world, const Outcome *outcome, double now);
