#include "server/cli/run_stats.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#define COUNTER(name)                                                                                                  \
    {                                                                                                                  \
#name, offsetof(carom_step_stats, name)                                                                        \
    }

static const struct {
    const char *name;
    size_t offset; // of a uint64_t
} counters[RUN_COUNTERS] = {COUNTER(box_overlaps),  COUNTER(volume_tests),      COUNTER(triangle_tests),
                            COUNTER(toi_samples),   COUNTER(substeps),          COUNTER(solver_iterations),
                            COUNTER(soft_substeps), COUNTER(soft_contact_tests)};

static void add_stage(RunStats *stats, carom_stage_time stage)
{
    array_each (carom_stage_time, known, &stats->stages)
        if (strcmp(known->name, stage.name) == 0) {
            known->milliseconds += stage.milliseconds;
            return;
        }
    array_push(&stats->stages, stage);
}

void run_stats_add_step(RunStats *stats, double milliseconds, carom_step_stats step)
{
    array_push(&stats->step_ms, milliseconds);
    for (size_t i = 0; i < step.stage_count; i++)
        add_stage(stats, step.stages[i]);
    for (size_t i = 0; i < RUN_COUNTERS; i++) {
        uint64_t count = *(const uint64_t *)((const char *)&step + counters[i].offset);
        stats->totals[i] += count;
        stats->maxima[i] = count > stats->maxima[i] ? count : stats->maxima[i];
    }
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Linux's getrusage counts the peak of the parent before `exec` too, so it is only the fallback.
static double peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double kibibytes = (double)usage.ru_maxrss;
    FILE *status = fopen("/proc/self/status", "r");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0)
            kibibytes = strtod(line + 6, NULL);
    if (status)
        (void)fclose(status);
    return kibibytes * 1024 / 1e6;
}

void run_stats_write(RunStats *stats, const char *simd, unsigned threads, Writer *out)
{
    if (!stats->step_ms.count)
        array_push(&stats->step_ms, 0);
    size_t count = stats->step_ms.count;
    double *times = stats->step_ms.items, total = 0;
    qsort(times, count, sizeof *times, compare_reals);
    for (size_t i = 0; i < count; i++)
        total += times[i];

    write_map(out);
    write_map(write_key(out, "step_ms"));
    write_real(write_key(out, "mean"), total / (double)count);
    write_real(write_key(out, "p99"), times[(count * 99 + 99) / 100 - 1]);
    write_real(write_key(out, "max"), times[count - 1]);
    write_end(out);
    write_real(write_key(out, "load_ms"), stats->load_ms);
    write_real(write_key(out, "peak_mb"), peak_megabytes());
    write_string(write_key(out, "simd"), simd);
    write_integer(write_key(out, "threads"), threads);
    for (size_t i = 0; i < RUN_COUNTERS; i++) {
        write_map(write_key(out, counters[i].name));
        write_real(write_key(out, "mean"), (double)stats->totals[i] / (double)count);
        write_integer(write_key(out, "max"), (int64_t)stats->maxima[i]);
        write_end(out);
    }
    write_map(write_key(out, "stage_ms"));
    array_each (const carom_stage_time, stage, &stats->stages)
        write_real(write_key(out, stage->name), stage->milliseconds / (double)count);
    write_end(out);
    write_end(out);
}

void run_stats_free(RunStats *stats)
{
    array_free(&stats->step_ms);
    array_free(&stats->stages);
}
