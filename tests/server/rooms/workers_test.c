#include <criterion/criterion.h>

#include "server/rooms/workers.h"

enum { MOST_THREADS = 64, CROWD = 300, ROUNDS = 20 };

static uv_loop_t loop;
static Workers *workers;
static size_t unfinished;

static void start(void)
{
    uv_loop_init(&loop);
    workers = workers_create(&loop, MOST_THREADS, false);
}

static void submit(Task *task)
{
    unfinished++;
    workers_submit(workers, task);
}

static void count_finished(void *context)
{
    (void)context;
    if (--unfinished == 0)
        workers_destroy(workers);
}

static void run_to_the_end(void)
{
    uv_run(&loop, UV_RUN_DEFAULT);
    cr_assert_eq(uv_loop_close(&loop), 0);
}

TestSuite(workers, .init = start, .timeout = 120);

static uv_sem_t gate;
enum { BLOCKERS = 6 };

static void wait_at_gate(void *context)
{
    (void)context;
    uv_sem_wait(&gate);
}

static void do_nothing(void *context)
{
    (void)context;
}

static void open_gate(void *context)
{
    for (int i = 0; i < BLOCKERS / 2; i++)
        uv_sem_post(&gate);
    count_finished(context);
}

// The blockers end only once the loop has heard of both other tasks.
static void pass_blockers(bool thought_brief)
{
    uv_sem_init(&gate, 0);
    Task before = {do_nothing, open_gate, .brief = true}, after = before, blockers[BLOCKERS];
    submit(&before);
    for (int i = 0; i < BLOCKERS; i++) {
        blockers[i] = (Task){wait_at_gate, count_finished, .brief = thought_brief};
        submit(&blockers[i]);
    }
    submit(&after);
    run_to_the_end();
}

Test(workers, long_tasks_hold_up_no_other)
{
    pass_blockers(false);
}

Test(workers, nor_do_those_that_were_thought_brief)
{
    pass_blockers(true);
}

typedef struct {
    Task job;
    int worked, finished;
} Errand;

static void work(void *context)
{
    ((Errand *)context)->worked++;
}

static void go_again(void *context)
{
    Errand *self = context;
    cr_assert_eq(self->worked, ++self->finished);
    self->job.brief = self->finished % 7;
    if (self->finished < ROUNDS)
        submit(&self->job);
    count_finished(context);
}

Test(workers, every_task_of_a_crowd_works_and_finishes_once)
{
    Errand errands[CROWD];
    for (Errand *each = errands; each < errands + CROWD; each++) {
        *each = (Errand){.job = {work, go_again, each, .brief = true}};
        submit(&each->job);
    }
    run_to_the_end();
    for (Errand *each = errands; each < errands + CROWD; each++)
        cr_assert_eq(each->finished, ROUNDS);
}
