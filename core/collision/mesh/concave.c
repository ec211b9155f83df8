// Which way each pair is searched.
#include "collision/mesh/search.h"

// What an exact search keeps back for the coarse one that follows if it runs out.
enum { FEWEST_COARSE_TESTS = 10, MOST_COARSE_TESTS = 96 };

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
    array_free(&scratch->leaders);
    array_free(&scratch->order);
    memory_free(scratch);
}

// A grid serves if it is true to within the tolerance, or if there is no other way to be quick and the other body is
// too large to notice.
static bool grid_serves(const carom_shape *shape, const carom_shape *other, float tolerance)
{
    const MeshModel *model = shape->concave->model;
    float scale = (float)shape->concave->scale;
    return model->grid.nodes && (model->grid_error * scale < 0.4f * tolerance ||
                                 (model->dense && other->radius > 8 * model->grid.cell * scale));
}

ContactSearch search_begin(const ShapePair *pair, float margin, const TestBudget *budget, CollideScratch *scratch)
{
    if (!scratch->concave)
        scratch->concave = allocate(ConcaveScratch, 1);
    return (ContactSearch){
        .pair = pair,
        .margin = margin,
        .tolerance = minf(pair->a->margin, pair->b->margin) / 4,
        .least = FLT_MAX,
        .budget = {.allowed = budget ? budget->allowed : UINT32_MAX, .spent = budget ? budget->spent : 0},
        .counters = &scratch->counters,
        .scratch = scratch->concave,
        .local_manifolds = &scratch->local_manifolds};
}

static void run(ContactSearch *search)
{
    const carom_shape *a = search->pair->a, *b = search->pair->b;
    bool both = a->category == CATEGORY_CONCAVE && b->category == CATEGORY_CONCAVE;
    if (both && grid_serves(a, b, search->tolerance) && grid_serves(b, a, search->tolerance)) {
        search_grids(search);
        return;
    }
    uint32_t left = search->budget.allowed - search->budget.spent,
             kept_back = minu(maxu(left / 4, minu(left, FEWEST_COARSE_TESTS)), MOST_COARSE_TESTS);
    search->budget.allowed -= kept_back;
    (both ? search_triangles : search_convex)(search);
    search->budget.allowed += kept_back;
    if (search->budget.ran_out)
        search_coarsely(search);
}

float concave_collide(const ShapePair *pair, float margin, TestBudget *budget, CollideScratch *scratch)
{
    ContactSearch search = search_begin(pair, margin, budget, scratch);
    run(&search);
    if (budget)
        *budget = (TestBudget){budget->allowed, search.budget.spent, budget->ran_out || search.budget.ran_out};
    return search.budget.ran_out ? minf(search.least, 0) : search.least;
}

float concave_distance(const ShapePair *pair, float limit, CollideScratch *scratch)
{
    ContactSearch search = search_begin(pair, maxf(limit, 0), NULL, scratch);
    search.measuring = true;
    run(&search);
    return search.least;
}
