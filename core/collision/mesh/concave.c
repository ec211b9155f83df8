// Chooses the method for a pair with a concave shape.
#include "collision/mesh/search.h"
#include "collision/mesh/tuning.h"

// A search that lists more than this many things takes milliseconds, and so can afford to allocate its lists anew.
enum { MAX_KEPT_ITEMS = 1 << 14 };

void concave_scratch_free(ConcaveScratch *scratch)
{
    if (!scratch)
        return;
    array_free(&scratch->contact_points);
    array_free(&scratch->points);
    array_free(&scratch->candidates);
    array_free(&scratch->nearest);
    array_free(&scratch->triangles);
    array_free(&scratch->crossings);
    array_free(&scratch->spheres);
    array_free(&scratch->reached);
    array_free(&scratch->support_probes);
    array_free(&scratch->order);
    memory_free(scratch);
}

// A grid is used if it is accurate enough. A mesh with too many triangles to test one by one also uses it against any
// body that is too large to feel the lost detail.
static bool grid_is_adequate(const carom_shape *shape, const carom_shape *other, float tolerance)
{
    assert(shape->category == CATEGORY_CONCAVE);
    const MeshModel *model = shape->concave->model;
    float scale = (float)shape->concave->scale;
    return model->grid.nodes &&
           (model->grid_error * scale < GRID_ERROR_IN_TOLERANCES * tolerance ||
            (model->dense && other->radius > GRID_CELLS_IN_OTHER_RADIUS * model->grid.cell * scale));
}

ContactSearch search_begin(const ShapePair *pair, float margin, const TestBudget *budget, CollideScratch *scratch)
{
    if (!scratch->concave)
        scratch->concave = allocate(ConcaveScratch, 1);
    return (ContactSearch){
        .pair = pair,
        .margin = margin,
        .bare_margin = margin,
        .tolerance = minf(pair->a->margin, pair->b->margin) / MARGINS_PER_TOLERANCE,
        .least = FLT_MAX,
        .budget = {.allowed = budget ? budget->allowed : UINT32_MAX, .spent = budget ? budget->spent : 0},
        .counters = &scratch->counters,
        .scratch = scratch->concave,
        .local_manifolds = &scratch->local_manifolds};
}

static void run_search(ContactSearch *search)
{
    assert(search->pair->a->category != CATEGORY_COMPOUND && search->pair->b->category != CATEGORY_COMPOUND);
    assert(search->pair->a->category == CATEGORY_CONCAVE || search->pair->b->category == CATEGORY_CONCAVE);
    assert(search->budget.spent <= search->budget.allowed);
    const carom_shape *a = search->pair->a, *b = search->pair->b;
    bool both = a->category == CATEGORY_CONCAVE && b->category == CATEGORY_CONCAVE;
    if (both && grid_is_adequate(a, b, search->tolerance) && grid_is_adequate(b, a, search->tolerance)) {
        search_grids(search);
        return;
    }
    uint32_t left = search->budget.allowed - search->budget.spent,
             reserved = minu(maxu(left / COARSE_SHARE_DIVISOR, minu(left, MIN_COARSE_TESTS)), MAX_COARSE_TESTS);
    search->budget.allowed -= reserved;
    (both ? search_mesh_mesh : search_convex_mesh)(search);
    search->budget.allowed += reserved;
    if (search->budget.ran_out)
        search_coarsely(search);
}

static void drop_large_scratch(CollideScratch *scratch)
{
    const ConcaveScratch *kept = scratch->concave;
    if (maxu(maxu(kept->candidates.capacity, kept->contact_points.capacity), kept->crossings.capacity) <=
        MAX_KEPT_ITEMS)
        return;
    concave_scratch_free(scratch->concave);
    scratch->concave = NULL;
}

float concave_collide(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch)
{
    ContactSearch search = search_begin(pair, margin + pair_reach(pair), budget, scratch);
    search.bare_margin = margin;
    run_search(&search);
    drop_large_scratch(scratch);
    if (budget)
        *budget = (TestBudget){budget->allowed, search.budget.spent, budget->ran_out || search.budget.ran_out};
    return search.budget.ran_out ? minf(search.least, 0) : search.least;
}

float concave_distance(const ShapePair *pair, float limit, CollideScratch *scratch)
{
    ContactSearch search = search_begin(pair, maxf(limit, 0), NULL, scratch);
    search.measuring = true;
    run_search(&search);
    return search.least;
}
