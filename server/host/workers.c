#include "server/host/workers.h"

#include <sys/resource.h>

#include "protocol/base/list.h"
#include "server/base/clock.h"
#include "server/base/queue.h"

enum { STACK_SIZE = 8 << 20, BACKGROUND_NICENESS = 5 };
enum { PATROL_PERIOD = 1 }; // ms

typedef QUEUE(task) task_queue;

struct workers {
    uv_async_t finished;
    uv_timer_t patrol; // runs while tasks wait for a thread that is busy
    LIST(uv_thread_t) threads;
    size_t most_threads, processors;
    bool background;

    uv_mutex_t lock; // of all below
    uv_cond_t wake;
    task_queue waiting, done;
    size_t brief_tasks, long_tasks; // waiting or at work
    size_t awake, calls;            // threads; those that are called count as awake
    double started_at;              // the last task
    bool patrolled, stopping;
};

static size_t *tally_of(workers *pool, const task *job)
{
    return job->brief ? &pool->brief_tasks : &pool->long_tasks;
}

// The lock is held before and after. While more tasks wait, the patrol collects those that are done, many at a time.
static void work_off_queue(workers *pool)
{
    bool unreported = false;
    while (pool->waiting.count) {
        task *job = pool->waiting.first;
        queue_drop_first(&pool->waiting);
        pool->started_at = clock_now();
        bool report = unreported && !(pool->patrolled && job->brief);
        uv_mutex_unlock(&pool->lock);
        if (report)
            uv_async_send(&pool->finished);
        job->work(job->context);

        uv_mutex_lock(&pool->lock);
        --*tally_of(pool, job);
        queue_push(&pool->done, job);
        unreported = true;
    }
    pool->awake--;
    uv_mutex_unlock(&pool->lock);
    if (unreported)
        uv_async_send(&pool->finished);
    uv_mutex_lock(&pool->lock);
}

static void run_worker(void *context)
{
    workers *pool = context;
    // On Linux each thread has a niceness of its own.
    if (pool->background)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
    uv_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->calls == 0) {
            uv_cond_wait(&pool->wake, &pool->lock);
            continue;
        }
        pool->calls--;
        work_off_queue(pool);
    }
    uv_mutex_unlock(&pool->lock);
}

static bool add_thread(workers *pool)
{
    const uv_thread_options_t options = {.flags = UV_THREAD_HAS_STACK_SIZE, .stack_size = STACK_SIZE};
    uv_thread_t thread;
    if (pool->threads.count < pool->most_threads && uv_thread_create_ex(&thread, &options, run_worker, pool) == 0) {
        list_push(&pool->threads, thread);
        return true;
    }
    if (pool->threads.count == 0)
        heap_exhausted();
    return false;
}

// Lets go of the lock. If there is no further thread to be had, tasks wait for those that there are.
static void unlock_and_call(workers *pool, bool wanted)
{
    bool calling = wanted && (pool->awake < pool->threads.count || add_thread(pool));
    pool->awake += calling;
    pool->calls += calling;
    uv_mutex_unlock(&pool->lock);
    if (calling)
        uv_cond_signal(&pool->wake);
}

static void finish_tasks(workers *pool)
{
    uv_mutex_lock(&pool->lock);
    task_queue done = pool->done;
    pool->done = (task_queue){0};
    uv_mutex_unlock(&pool->lock);
    while (done.count) {
        task *job = done.first;
        queue_drop_first(&done);
        job->finish(job->context);
    }
}

static void on_finished(uv_async_t *handle)
{
    finish_tasks(handle->data);
}

// Brief tasks get another thread if there is a processor for it, or if one before them has turned out long.
static void on_patrol(uv_timer_t *timer)
{
    workers *pool = timer->data;
    uv_mutex_lock(&pool->lock);
    bool stuck = clock_now() > pool->started_at + 1e-3 * PATROL_PERIOD;
    pool->patrolled = pool->waiting.count > 0;
    if (!pool->patrolled)
        uv_timer_stop(timer);
    unlock_and_call(pool, pool->patrolled && pool->calls == 0 && (stuck || pool->awake + 1 < pool->processors));
    finish_tasks(pool);
}

workers *workers_create(uv_loop_t *loop, size_t most_threads, bool background)
{
    workers *pool = heap_new(workers, 1);
    pool->most_threads = most_threads;
    pool->processors = uv_available_parallelism();
    pool->background = background;
    if (uv_mutex_init(&pool->lock) || uv_cond_init(&pool->wake) || uv_async_init(loop, &pool->finished, on_finished))
        heap_exhausted();
    uv_timer_init(loop, &pool->patrol);
    pool->finished.data = pool->patrol.data = pool;
    return pool;
}

static void free_pool(uv_handle_t *finished)
{
    workers *pool = finished->data;
    uv_cond_destroy(&pool->wake);
    uv_mutex_destroy(&pool->lock);
    free(pool);
}

static void close_last_handle(uv_handle_t *patrol)
{
    workers *pool = patrol->data;
    uv_close((uv_handle_t *)&pool->finished, free_pool);
}

void workers_destroy(workers *pool)
{
    uv_mutex_lock(&pool->lock);
    pool->stopping = true;
    uv_cond_broadcast(&pool->wake);
    uv_mutex_unlock(&pool->lock);
    list_each (uv_thread_t, thread, &pool->threads) {
        uv_thread_join(thread);
    }
    list_free(&pool->threads);
    uv_close((uv_handle_t *)&pool->patrol, close_last_handle);
}

void workers_submit(workers *pool, task *job)
{
    uv_mutex_lock(&pool->lock);
    queue_push(&pool->waiting, job);
    ++*tally_of(pool, job);
    bool wanted = pool->awake < pool->long_tasks + (pool->brief_tasks > 0);
    if (!wanted && !pool->patrolled) {
        pool->patrolled = true;
        uv_timer_start(&pool->patrol, on_patrol, PATROL_PERIOD, PATROL_PERIOD);
    }
    unlock_and_call(pool, wanted);
}
