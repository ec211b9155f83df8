// The parts of the benchmark of trees. Each prints a heading and a table.
#pragma once

#include <time.h>

#include "core/geometry/sample_meshes.h"

typedef struct {
    const char *name;
    carom_mesh *mesh;
} model;

typedef ARRAY(model) model_array;

void print_reading(void);
void print_growth(void);
void print_costs(model subject);
void print_fit(const model_array *models);

// Also draws a plot, if there is a folder for it. Returns false if that fails.
bool print_prediction(const model_array *models, const char *plot_folder);

// Returns false on a miss, or on 3% of false alarms.
bool print_continuous(const char *folder);

// The volume tests that the cost model expects of two like trees whose roots overlap, with `width` children a node.
double predicted_tests(Dvec3 alpha, double leaf_count, double width);

static inline double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
