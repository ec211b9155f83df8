// What `carom run --stats` measures.
#pragma once

#include "carom/world.h"
#include "protocol/encoding/writer.h"

enum { RUN_COUNTERS = 8 }; // the counts of work in carom_step_stats

typedef struct {
    double load_ms;
    ARRAY(double) step_ms;
    ARRAY(carom_stage_time) stages; // summed over the steps
    uint64_t totals[RUN_COUNTERS], maxima[RUN_COUNTERS];
} RunStats;

void run_stats_add_step(RunStats *stats, double milliseconds, carom_step_stats step);
void run_stats_write(RunStats *stats, const char *simd, unsigned threads, Writer *out);
void run_stats_free(RunStats *stats);
