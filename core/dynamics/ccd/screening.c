// Searches the CCD candidates on all threads, to find those that miss. The others are searched again, in order.
#include "base/work_meter.h"
#include "dynamics/ccd/pair_search.h"
#include "dynamics/ccd/tuning.h"

enum { CANDIDATES_A_JOB = 8, LEAST_SCREENED = 4 * CANDIDATES_A_JOB };

typedef struct {
    CcdPhase *ccd;
    const uint64_t *keys;
} ScreeningJob;

static Screening screen(const CcdPhase *ccd, uint64_t key, CollideScratch *scratch)
{
    BodyPair pair = ordered_pair(ccd->graph.bodies, (uint32_t)(key >> 32), (uint32_t)key / 2);
    if (body_has(pair.bodies, pair.a, BODY_SENSES) || body_has(pair.bodies, pair.b, BODY_SENSES) ||
        !bodies_meet_so(pair.bodies, pair.a, pair.b, MEET_SOLIDS))
        return (Screening){.misses = false};
    SweptBody a = trace_body(ccd, pair.a), b = trace_body(ccd, pair.b);
    PairToi search = {pair, MEET_SOLIDS, &a, &b, .scratch = scratch};
    if (!plan_pair_search(ccd, &search, 0, key % 2 == 0))
        return (Screening){.misses = true};
    carom_work_budget budget = {.allowed = WORK_PER_SCREENING};
    scratch->counters = (CollideCounters){0};
    if (work_run_within(&budget, OVERDRAFT_UNWINDS, run_pair_search, &search))
        return (Screening){!search.hits, (uint32_t)budget.spent, scratch->counters};
    collide_scratch_free(scratch); // it may be half updated
    return (Screening){.misses = false};
}

static void screen_some(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const ScreeningJob *job = context;
    for (uint32_t i = begin; i < end; i++)
        job->ccd->screenings.items[i] = screen(job->ccd, job->keys[i], &job->ccd->screeners.items[worker].collide);
}

bool screen_candidates(CcdPhase *ccd, const uint64_t *keys, uint32_t count, carom_jobs *jobs)
{
    if (!jobs || count < LEAST_SCREENED || ccd->search_budget.exhausted)
        return false;
    while (ccd->screeners.count < jobs_workers(jobs))
        array_add_zero(&ccd->screeners);
    array_resize(&ccd->screenings, count);
    jobs_for(jobs, count, CANDIDATES_A_JOB, screen_some, &(ScreeningJob){ccd, keys});
    return true;
}

bool take_screened_miss(CcdPhase *ccd, uint32_t index)
{
    const Screening *screening = &ccd->screenings.items[index];
    carom_work_budget *budget = &ccd->search_budget;
    if (!screening->misses || budget->exhausted || budget->spent + screening->work > budget->allowed)
        return false;
    budget->spent += screening->work;
    ccd->collide.counters.triangle_tests += screening->counters.triangle_tests;
    ccd->collide.counters.toi_samples += screening->counters.toi_samples;
    return true;
}
