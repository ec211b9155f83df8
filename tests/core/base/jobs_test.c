#include "base/jobs.h"

#include <criterion/criterion.h>

enum { ITEMS = 10007, GRAIN = 16 };

static void visit(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    uint8_t *visits = context;
    for (uint32_t i = begin; i < end; i++)
        visits[i] += begin % GRAIN == 0 && worker < MAX_WORKERS;
}

Test(jobs, a_loop_visits_every_item_once)
{
    for (unsigned threads = 1; threads <= 4; threads++) {
        carom_jobs *jobs = carom_jobs_create(threads, NULL), *held = jobs_acquire(jobs);
        uint8_t visits[ITEMS] = {0};
        for (int loop = 0; loop < 50; loop++)
            jobs_for(held, ITEMS, GRAIN, visit, visits);
        size_t right = 0;
        for (size_t i = 0; i < ITEMS; i++)
            right += visits[i] == 50;
        cr_assert_eq(right, ITEMS);
        jobs_release(held);
        carom_jobs_destroy(jobs);
    }
}

Test(jobs, busy_threads_are_not_lent_twice)
{
    carom_jobs *jobs = carom_jobs_create(2, NULL);
    cr_assert_eq(jobs_acquire(jobs), jobs);
    cr_assert_null(jobs_acquire(jobs));
    jobs_release(jobs);
    cr_assert_eq(jobs_acquire(jobs), jobs);
    jobs_release(jobs);
    carom_jobs_destroy(jobs);
}
