#include "server/rooms/workers.h"

#include <assert.h>
#include <sys/resource.h>

#include "protocol/base/buffer.h"
#include "server/base/clock.h"
#include "server/base/processors.h"
#include "server/base/queue.h"

enum { STACK_SIZE = 8 << 20 };    // bytes, as for a main thread
enum { BACKGROUND_NICENESS = 5 }; // gives a background thread about a third of the weight of another
enum { WATCHDOG_PERIOD = 1 };     // ms

typedef QUEUE(Task) TaskQueue;

struct Workers {
    uv_async_t finished;
    uv_timer_t watchdog; // runs while tasks wait behind others on a shared thread
    ARRAY(uv_thread_t) threads;
    size_t max_threads, processors;
    bool background;

    uv_mutex_t lock; // guards all the members below
    uv_cond_t wake;
    TaskQueue waiting, done;
    size_t brief_tasks, long_tasks; // waiting or running
    size_t wakeups;                 // that no thread has taken up yet
    size_t awake;                   // threads, counting one for each such wakeup
    double started_at;              // when the latest task began
    bool watched;                   // the watchdog is running
    bool stopping;
};

static size_t *counter_of(Workers *workers, const Task *task)
{
    return task->brief ? &workers->brief_tasks : &workers->long_tasks;
}

// Runs tasks until none waits. The lock is held on entry and on return. To wake the loop costs as much as a brief task,
// so between brief tasks it is left to the watchdog to collect the finished ones.
static void work_off_queue(Workers *workers)
{
    bool unreported = false;
    while (workers->waiting.count) {
        Task *task = workers->waiting.first;
        queue_drop_first(&workers->waiting);
        workers->started_at = clock_now();
        bool report = unreported && !(workers->watched && task->brief);
        uv_mutex_unlock(&workers->lock);
        if (report)
            uv_async_send(&workers->finished);
        task->work(task->context);

        uv_mutex_lock(&workers->lock);
        assert(*counter_of(workers, task) > 0);
        --*counter_of(workers, task);
        queue_push(&workers->done, task);
        unreported = true;
    }
    assert(workers->awake > 0);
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
        if (workers->wakeups == 0) {
            uv_cond_wait(&workers->wake, &workers->lock);
            continue;
        }
        workers->wakeups--;
        work_off_queue(workers);
    }
    uv_mutex_unlock(&workers->lock);
}

static bool add_thread(Workers *workers)
{
    const uv_thread_options_t options = {.flags = UV_THREAD_HAS_STACK_SIZE, .stack_size = STACK_SIZE};
    uv_thread_t thread;
    if (workers->threads.count < workers->max_threads &&
        uv_thread_create_ex(&thread, &options, run_worker, workers) == 0) {
        array_push(&workers->threads, thread);
        return true;
    }
    if (workers->threads.count == 0)
        heap_exhausted();
    return false;
}

// Releases the lock, and wakes or starts a thread if one is `wanted`. At the limit on threads, tasks just wait.
static void unlock_and_wake(Workers *workers, bool wanted)
{
    bool waking = wanted && (workers->awake < workers->threads.count || add_thread(workers));
    workers->awake += waking;
    workers->wakeups += waking;
    uv_mutex_unlock(&workers->lock);
    if (waking)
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

// Waiting tasks get another thread if a processor is free, or if a task ahead of them was wrongly thought brief.
static void on_watchdog(uv_timer_t *timer)
{
    Workers *workers = timer->data;
    uv_mutex_lock(&workers->lock);
    bool stuck = clock_now() > workers->started_at + 1e-3 * WATCHDOG_PERIOD;
    workers->watched = workers->waiting.count > 0;
    if (!workers->watched)
        uv_timer_stop(timer);
    unlock_and_wake(workers,
                    workers->watched && workers->wakeups == 0 && (stuck || workers->awake + 1 < workers->processors));
    finish_tasks(workers);
}

Workers *workers_create(uv_loop_t *loop, size_t max_threads, bool background)
{
    Workers *workers = heap_new(Workers, 1);
    workers->max_threads = max_threads;
    workers->processors = processor_count();
    workers->background = background;
    if (uv_mutex_init(&workers->lock) || uv_cond_init(&workers->wake) ||
        uv_async_init(loop, &workers->finished, on_finished))
        heap_exhausted();
    uv_timer_init(loop, &workers->watchdog);
    workers->finished.data = workers->watchdog.data = workers;
    return workers;
}

static void free_pool(uv_handle_t *finished)
{
    Workers *workers = finished->data;
    uv_cond_destroy(&workers->wake);
    uv_mutex_destroy(&workers->lock);
    free(workers);
}

static void close_last_handle(uv_handle_t *watchdog)
{
    Workers *workers = watchdog->data;
    uv_close((uv_handle_t *)&workers->finished, free_pool);
}

void workers_destroy(Workers *workers)
{
    uv_mutex_lock(&workers->lock);
    assert(workers->brief_tasks == 0 && workers->long_tasks == 0 && workers->done.count == 0);
    workers->stopping = true;
    uv_cond_broadcast(&workers->wake);
    uv_mutex_unlock(&workers->lock);
    array_each (uv_thread_t, thread, &workers->threads) {
        uv_thread_join(thread);
    }
    array_free(&workers->threads);
    uv_close((uv_handle_t *)&workers->watchdog, close_last_handle);
}

void workers_submit(Workers *workers, Task *task)
{
    uv_mutex_lock(&workers->lock);
    assert(!workers->stopping && task->work && task->finish);
    queue_push(&workers->waiting, task);
    ++*counter_of(workers, task);
    // Each long task has a thread, and the brief ones have one between them.
    bool wanted = workers->awake < workers->long_tasks + (workers->brief_tasks > 0);
    if (!wanted && !workers->watched) {
        workers->watched = true;
        uv_timer_start(&workers->watchdog, on_watchdog, WATCHDOG_PERIOD, WATCHDOG_PERIOD);
    }
    unlock_and_wake(workers, wanted);
}
