// The four costs of T = Nv·Cv + Np·Cp + Nu·Cu + Ci, fitted to the times of single queries.
#include <stdio.h>

#include "bench/trees/sections.h"
#include "carom/tree.h"

enum { QUERIES = 1500, REPEATS = 5, TERMS = 4 };

typedef struct {
    double counts[TERMS], nanoseconds;
} timing;

static double nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)(now.tv_sec % 100000) + (double)now.tv_nsec;
}

// Each query keeps its best time. All the others run between two of its own, so that no branch is known by heart.
static void time_queries(const carom_tree *tree, const carom_mesh *mesh, timing *timings)
{
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        uint64_t seed = 1;
        for (timing *at = timings; at < timings + QUERIES; at++) {
            Pose place = random_pose(&seed, 0.55 * mesh_size(mesh));
            carom_tree_answer answer;
            double start = nanoseconds_now();
            carom_tree_collide(tree, tree, place, (at - timings) % 2 ? CAROM_QUERY_PAIRS : CAROM_QUERY_HIT, 0, &answer,
                               NULL);
            double taken = nanoseconds_now() - start;
            *at =
                (timing){{(double)answer.volume_tests, (double)answer.triangle_tests, (double)answer.volume_updates, 1},
                         repeat ? mind(at->nanoseconds, taken) : taken};
        }
    }
}

// Least squares of the relative error, with no cost below zero, by coordinate descent. Returns the mean error.
static double fit_costs(const timing *timings, double *costs)
{
    double products[TERMS][TERMS] = {0}, sums[TERMS] = {0}, error = 0;
    for (const timing *at = timings; at < timings + QUERIES; at++) {
        for (int i = 0; i < TERMS; i++) {
            sums[i] += at->counts[i] / at->nanoseconds;
            for (int j = 0; j < TERMS; j++)
                products[i][j] += at->counts[i] * at->counts[j] / (at->nanoseconds * at->nanoseconds);
        }
    }
    for (int step = 0; step < 100000; step++) {
        int i = step % TERMS;
        double slope = sums[i];
        for (int j = 0; j < TERMS; j++)
            slope -= products[i][j] * costs[j];
        costs[i] = products[i][i] > 0 ? maxd(costs[i] + slope / products[i][i], 0) : 0;
    }
    for (const timing *at = timings; at < timings + QUERIES; at++) {
        double predicted = 0;
        for (int i = 0; i < TERMS; i++)
            predicted += costs[i] * at->counts[i];
        error += fabs(predicted / at->nanoseconds - 1) / QUERIES;
    }
    return error;
}

void print_costs(model subject)
{
    static const char *const names[] = {"octree", "medial", "aabb", "kdop", "obb"};
    static timing timings[QUERIES];
    printf("### The four costs\n\nNanoseconds, fitted to hit and pairs queries on %s.\n\n"
           "| Tree | Cv | Cp | Cu | Ci | Mean error | Mean Nv | Mean Np | Mean T |\n"
           "| --- | --: | --: | --: | --: | --: | --: | --: | --: |\n",
           subject.name);
    for (size_t kind = 0; kind < count_of(names); kind++) {
        carom_tree *tree = carom_tree_create(subject.mesh, (carom_tree_type)kind, 2, NULL);
        time_queries(tree, subject.mesh, timings);
        double costs[TERMS] = {0}, error = fit_costs(timings, costs);
        Dvec3 sum = {0};
        for (const timing *at = timings; at < timings + QUERIES; at++)
            sum = dvec3_add(sum, (Dvec3){at->counts[0], at->counts[1], at->nanoseconds});
        printf("| %s | %.1f | %.0f | %.0f | %.0f | %.0f%% | %.0f | %.0f | %.0f |\n", names[kind], costs[0], costs[1],
               costs[2], costs[3], 100 * error, sum.x / QUERIES, sum.y / QUERIES, sum.z / QUERIES);
        carom_tree_destroy(tree);
    }
    puts("");
}
