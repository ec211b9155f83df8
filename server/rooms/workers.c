#include "server/rooms/workers.h"

#include <sys/resource.h>

#include "protocol/base/buffer.h"
#include "server/base/clock.h"
#include "server/base/queue.h"

enum { STACK_SIZE = 8 << 20, BACKGROUND_NICENESS = 5 };
enum { PATROL_PERIOD = 1 }; // ms

typedef QUEUE(Task) TaskQueue;

struct Workers {
    uv_async_t finished;
    uv_timer_t patrol; // runs while tasks wait for a thread that is busy
    ARRAY(uv_thread_t) threads;
    size_t most_threads, processors;
    bool background;

    uv_mutex_t lock; // of all below
    uv_cond_t wake;
    TaskQueue waiting, done;
    size_t brief_tasks, long_tasks; // waiting or at work
    size_t awake, calls;            // threads; those that are called count as awake
    double started_at;              // the last task
    bool patrolled, stopping;
};

static size_t *tally_of(Workers *workers, const Task *task)
{
    return task->brief ? &workers->brief_tasks : &workers->long_tasks;
}

// The lock is held before and after. While more tasks wait, the patrol collects those that are done, many at a time.
static void work_off_queue(Workers *workers)
{
    bool unreported = false;
    while (workers->waiting.count) {
        Task *task = workers->waiting.first;
        queue_drop_first(&workers->waiting);
        workers->started_at = clock_now();
        bool report = unreported && !(workers->patrolled && task->brief);
        uv_mutex_unlock(&workers->lock);
        if (report)
            uv_async_send(&workers->finished);
        task->work(task->context);

        uv_mutex_lock(&workers->lock);
        --*tally_of(workers, task);
        queue_push(&workers->done, task);
        unreported = true;
    }
    workers->awake--;
    uv_mutex_unlock(&workers->lock);
    if (unreported)
        uv_async_send(&workers->finished);
    uv_mutex_lock(&workers->lock);
}

static void run_worker(void *context)
{
    Workers *workers = context;
    // On Linux each thread has a niceness of its own.
    if (workers->background)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
    uv_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        if (workers->calls == 0) {
            uv_cond_wait(&workers->wake, &workers->lock);
            continue;
        }
        workers->calls--;
        work_off_queue(workers);
    }
    uv_mutex_unlock(&workers->lock);
}

static bool add_thread(Workers *workers)
{
    const uv_thread_options_t options = {.flags = UV_THREAD_HAS_STACK_SIZE, .stack_size = STACK_SIZE};
    uv_thread_t thread;
    if (workers->threads.count < workers->most_threads &&
        uv_thread_create_ex(&thread, &options, run_worker, workers) == 0) {
        array_push(&workers->threads, thread);
        return true;
    }
    if (workers->threads.count == 0)
        heap_exhausted();
    return false;
}

// Lets go of the lock. If there is no further thread to be had, tasks wait for those that there are.
static void unlock_and_call(Workers *workers, bool wanted)
{
    bool calling = wanted && (workers->awake < workers->threads.count || add_thread(workers));
    workers->awake += calling;
    workers->calls += calling;
    uv_mutex_unlock(&workers->lock);
    if (calling)
        uv_cond_signal(&workers->wake);
}

static void finish_tasks(Workers *workers)
{
    uv_mutex_lock(&workers->lock);
    TaskQueue done = workers->done;
    workers->done = (TaskQueue){0};
    uv_mutex_unlock(&workers->lock);
    while (done.count) {
        Task *task = done.first;
        queue_drop_first(&done);
        task->finish(task->context);
    }
}

static void on_finished(uv_async_t *handle)
{
    finish_tasks(handle->data);
}

// Brief tasks get another thread if there is a processor for it, or if one before them has turned out long.
static void on_patrol(uv_timer_t *timer)
{
    Workers *workers = timer->data;
    uv_mutex_lock(&workers->lock);
    bool stuck = clock_now() > workers->started_at + 1e-3 * PATROL_PERIOD;
    workers->patrolled = workers->waiting.count > 0;
    if (!workers->patrolled)
        uv_timer_stop(timer);
    unlock_and_call(workers,
                    workers->patrolled && workers->calls == 0 && (stuck || workers->awake + 1 < workers->processors));
    finish_tasks(workers);
}

Workers *workers_create(uv_loop_t *loop, size_t most_threads, bool background)
{
    Workers *workers = heap_new(Workers, 1);
    workers->most_threads = most_threads;
    workers->processors = uv_available_parallelism();
    workers->background = background;
    if (uv_mutex_init(&workers->lock) || uv_cond_init(&workers->wake) ||
        uv_async_init(loop, &workers->finished, on_finished))
        heap_exhausted();
    uv_timer_init(loop, &workers->patrol);
    workers->finished.data = workers->patrol.data = workers;
    return workers;
}

static void free_pool(uv_handle_t *finished)
{
    Workers *workers = finished->data;
    uv_cond_destroy(&workers->wake);
    uv_mutex_destroy(&workers->lock);
    free(workers);
}

static void close_last_handle(uv_handle_t *patrol)
{
    Workers *workers = patrol->data;
    uv_close((uv_handle_t *)&workers->finished, free_pool);
}

void workers_destroy(Workers *workers)
{
    uv_mutex_lock(&workers->lock);
    workers->stopping = true;
    uv_cond_broadcast(&workers->wake);
    uv_mutex_unlock(&workers->lock);
    array_each (uv_thread_t, thread, &workers->threads) {
        uv_thread_join(thread);
    }
    array_free(&workers->threads);
    uv_close((uv_handle_t *)&workers->patrol, close_last_handle);
}

void workers_submit(Workers *workers, Task *task)
{
    uv_mutex_lock(&workers->lock);
    queue_push(&workers->waiting, task);
    ++*tally_of(workers, task);
    bool wanted = workers->awake < workers->long_tasks + (workers->brief_tasks > 0);
    if (!wanted && !workers->patrolled) {
        workers->patrolled = true;
        uv_timer_start(&workers->patrol, on_patrol, PATROL_PERIOD, PATROL_PERIOD);
    }
    unlock_and_call(workers, wanted);
}
