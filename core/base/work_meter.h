// Charging geometric work to a carom_work_budget.
//
// The budget belongs to the thread for the length of a call, as a memory guard does, so every inner loop can charge it
// and none needs a parameter for it. Outside such a call, as in most of a step, a charge does nothing.
#pragma once

#include "carom/types.h"

// What each piece of work costs, in units of about 10 ns on a desktop core. Only the ratios matter to the bound.
enum {
    WORK_TREE_NODE = 4, // a node's eight boxes, tested in lanes
    WORK_CAST_BOX = 2,  // a ray or a moving box against one box, in doubles
    WORK_TRIANGLE = 8,  // a point, a ray or a convex shape's short cut against one triangle
    WORK_TRIANGLE_PAIR = 40,
    WORK_EXACT_SIGN = 60,    // an orientation in quadruple precision
    WORK_SIMPLEX = 7,        // one reduction of GJK's simplex
    WORK_AXIS = 12,          // a search for a separating axis, but for its simplices and hull vertices
    WORK_MANIFOLD = 30,      // clipping, but for faces of many corners
    WORK_PROBE = 8,          // a probe or its bounding sphere against a distance field
    WORK_SHAPE = 16,         // placing a body or a compound's part
    WORK_TOI_SAMPLE = 30,    // placing two moving shapes at a time
    WORK_LISTED_HIT = 100,   // keeping, sorting and reporting one of many hits
    WORK_FIELD = 2,          // the value of one primitive of an implicit surface
    WORK_GRID_NODE = 20,     // a node of a distance grid, but for its search of the mesh
    WORK_TREE_ITEM = 200,    // cooking a triangle or a probe, and sorting it into a tree
    WORK_SCALED_VERTEX = 4,  // a mesh's vertex, copied for a shape of another scale
    WORK_HULL_POINT = 100,   // a point given to Qhull
    WORK_HULL_VERTEX = 2000, // a vertex that Qhull adds
    ELEMENTS_PER_WORK = 4,   // passes of a tight loop, as over contact points or faces, that make one unit
};

// What a charge does when the budget cannot pay it.
typedef enum {
    // It unwinds the call, as a lack of memory does. All memory must be reachable from the caller's context.
    OVERDRAFT_UNWINDS,
    // It returns. The work must test work_is_exhausted() in any loop that is not linear, and discard its result.
    OVERDRAFT_CONTINUES,
} OverdraftRule;

typedef struct {
    carom_work_budget *budget; // NULL if there is no limit
    OverdraftRule rule;
} WorkMeter;

extern _Thread_local WorkMeter thread_work_meter;

// Runs `work` under a memory guard and a budget, which may be NULL. Returns false if either ran out.
bool work_run_within(carom_work_budget *budget, OverdraftRule rule, void (*work)(void *context), void *context);

// The slow half of work_charge.
void work_overdraw(void);

static inline void work_charge(uint64_t units)
{
    carom_work_budget *budget = thread_work_meter.budget;
    if (__builtin_expect(budget != NULL, 0) && (budget->spent += units) > budget->allowed)
        work_overdraw();
}

// For a tight loop over this many elements.
static inline void work_charge_loop(uint64_t elements)
{
    work_charge(1 + elements / ELEMENTS_PER_WORK);
}

static inline bool work_is_limited(void)
{
    return thread_work_meter.budget != NULL;
}

static inline bool work_is_exhausted(void)
{
    return thread_work_meter.budget && thread_work_meter.budget->exhausted;
}
