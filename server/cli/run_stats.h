// What `carom run --stats` measures.
#pragma once

#include "carom/world.h"
#include "protocol/value/writer.h"

typedef struct {
    double load_ms;
    LIST(double) step_ms;
    LIST(carom_stage_time) stages; // summed over the steps
    uint64_t volume_tests, most_volume_tests;
} run_stats;

void run_stats_add_step(run_stats *stats, double milliseconds, carom_step_stats step);
void run_stats_write(run_stats *stats, const char *simd, unsigned threads, writer *out);
void run_stats_free(run_stats *stats);
