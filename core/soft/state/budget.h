// The bounds on the work and memory of soft bodies in a tick, and the counters of what they did.
//
// Each bound is a constant for each point, plus a base amount that the world's bodies share. The base lets a small
// scene do hard things, such as catch an anvil on a rope, and sharing it keeps many small bodies from multiplying it.
// All amounts are counts, so they do not depend on the machine or on the number of threads. docs/soft-bodies.md says
// what happens at each bound.
#pragma once

#include <assert.h>
#include <stdint.h>

// The searches among soft bodies, in a tick. The unit is one test of two boxes of the trees.
enum {
    PAIR_TESTS_PER_POINT = 192,
    PAIR_TESTS_BASE = 1000000,
    FEATURE_TEST_COST = 8, // a test of two leaves, or an exact test of two features, takes about this many box tests
    OVERLAP_COST = 16,     // of listing two bodies whose boxes overlap, which every search then visits
    NEAR_PAIR_COST = 4,    // of keeping a pair through the tick's substeps, times the cost of its contact in one step
    SAVED_TICKS = 8,       // a body saves what it does not spend, up to this many ticks' worth, for a sudden pile-up
};

// The pairs of features, and the crossings of tangles, that are kept through a tick. Each may become a contact.
enum { NEAR_PAIRS_PER_POINT = 4, NEAR_PAIRS_BASE = 131072 };

// A body that runs out of either in this many ticks in a row is crushed or packed beyond help. It then passes through
// soft bodies for a pause, and tries again for one tick, so that it costs little on average.
enum { OVER_BUDGET_PATIENCE = 4, OVER_BUDGET_PAUSE = 64 };

// The rigid bodies that are listed as near soft ones, in a tick.
enum { NEIGHBOURS_PER_POINT = 4, NEIGHBOURS_PER_RIGID_BODY = 4, NEIGHBOURS_BASE = 8192 };

// The queries of rigid bodies' distance fields in a substep, and the contacts that they make. A rigid body adds its
// amount once, however many soft bodies are near it.
enum { OBSTACLE_TESTS_PER_POINT = 32, OBSTACLE_TESTS_PER_OBSTACLE = 128, OBSTACLE_TESTS_BASE = 16384 };
enum { OBSTACLE_CONTACTS_PER_POINT = 4, OBSTACLE_CONTACTS_PER_OBSTACLE = 8, OBSTACLE_CONTACTS_BASE = 4096 };

// The solver's work in a substep, for the whole world. The unit is one step of one point of cloth, and the costs below
// are the rough times of the other things in that unit.
enum {
    SOLVER_WORK_BASE = 200000,
    STRAND_POINT_COST = 4,
    LATTICE_CELL_COST = 10,
    PIN_COST = 8,
    CONTACT_COST = 2,         // for one pass over points that carry their own mass
    LATTICE_CONTACT_COST = 8, // each of its points is a blend of eight nodes
    MODES_PER_CONTACT_COST = 2,
    SPRING_COST = 16,           // of a point or a spring, for the fewest iterations
    MIN_SPRING_ITERATIONS = 32, // of conjugate gradients in a step
    NEWTON_ITERATION_COST = 4,  // in iterations of conjugate gradients
    MIN_AFFORDED_STEPS = 4,     // an island may take this many beyond the base, unless it has more contacts than points
    MAX_STEPS_PER_SUBSTEP = 256, // enough for a light rope to stop a load of many tonnes
};

// What a body counts as against a limit on points; see carom_soft_weight.
enum {
    MIN_WEIGHT = 32,       // a body of any size has its own arrays, searches and island
    PLAIN_SEGMENTS = 1024, // a strand needs steps in proportion to its segments, so a longer one counts as their square
    PLAIN_MODES = 16,      // a point costs in proportion to its modes, and with this many about as much as any other
};

// What one body may use.
typedef struct {
    uint64_t pair_tests, near_pairs;            // left in this tick
    uint64_t obstacle_tests, obstacle_contacts; // in each substep: once for movable obstacles, and again for fixed ones
    uint32_t spring_iterations;                 // in each step
} SoftBudget;

// What soft bodies did in a tick.
typedef struct {
    uint64_t steps;          // into which substeps were cut, summed over the bodies, with those that were taken again
    uint64_t solver_work;    // in the unit of SOLVER_WORK_BASE
    uint64_t pair_tests;     // in the unit of PAIR_TESTS_BASE
    uint64_t obstacle_tests; // queries of distance fields
    uint64_t contacts;       // with rigid and soft bodies, summed over the substeps
} SoftWork;

// A search between two bodies draws on the budgets of both, which are one if the body is searched against itself.
static inline uint64_t budget_joint(const uint64_t *a, const uint64_t *b)
{
    return a == b ? *a : *a + *b;
}

// Each pays in proportion to what it has left.
static inline void budget_spend(uint64_t *a, uint64_t *b, uint64_t amount)
{
    uint64_t joint = budget_joint(a, b);
    if (amount >= joint) {
        *a = *b = 0;
        return;
    }
    uint64_t from_a = a == b ? amount : (uint64_t)((double)amount * (double)*a / (double)joint);
    assert(from_a <= *a && from_a <= amount);
    *a -= from_a;
    *b -= amount - from_a < *b ? amount - from_a : *b;
}
