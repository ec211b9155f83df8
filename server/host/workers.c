#include "server/host/workers.h"

#include <sys/resource.h>

#include "protocol/base/list.h"

enum { STACK_SIZE = 8 << 20, BACKGROUND_NICENESS = 5 };

typedef struct {
    task *first, *last;
    size_t count;
} task_queue;

struct workers {
    uv_async_t finished;
    LIST(uv_thread_t) threads;
    size_t most_threads;
    bool background;

    uv_mutex_t lock; // of all below
    uv_cond_t wake;
    task_queue waiting, done;
    size_t working; // threads that have a task
    bool stopping;
};

static void enqueue(task_queue *queue, task *job)
{
    job->next = NULL;
    *(queue->count++ ? &queue->last->next : &queue->first) = job;
    queue->last = job;
}

static task *dequeue(task_queue *queue)
{
    task *job = queue->first;
    queue->first = job->next;
    queue->count--;
    return job;
}

static void run_worker(void *context)
{
    workers *pool = context;
    // On Linux each thread has a niceness of its own.
    if (pool->background)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
    uv_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->waiting.count == 0) {
            uv_cond_wait(&pool->wake, &pool->lock);
            continue;
        }
        task *job = dequeue(&pool->waiting);
        pool->working++;
        uv_mutex_unlock(&pool->lock);
        job->work(job->context);

        uv_mutex_lock(&pool->lock);
        pool->working--;
        enqueue(&pool->done, job);
        uv_mutex_unlock(&pool->lock);
        uv_async_send(&pool->finished);
        uv_mutex_lock(&pool->lock);
    }
    uv_mutex_unlock(&pool->lock);
}

static void finish_tasks(uv_async_t *handle)
{
    workers *pool = handle->data;
    uv_mutex_lock(&pool->lock);
    task_queue done = pool->done;
    pool->done = (task_queue){0};
    uv_mutex_unlock(&pool->lock);
    while (done.count) {
        task *job = dequeue(&done);
        job->finish(job->context);
    }
}

// If the system has no more threads to give, the task waits for one of those that there are.
static void add_thread(workers *pool)
{
    const uv_thread_options_t options = {.flags = UV_THREAD_HAS_STACK_SIZE, .stack_size = STACK_SIZE};
    uv_thread_t thread;
    if (uv_thread_create_ex(&thread, &options, run_worker, pool) == 0)
        list_push(&pool->threads, thread);
    else if (pool->threads.count == 0)
        heap_exhausted();
}

workers *workers_create(uv_loop_t *loop, size_t most_threads, bool background)
{
    workers *pool = heap_new(workers, 1);
    pool->most_threads = most_threads;
    pool->background = background;
    if (uv_mutex_init(&pool->lock) || uv_cond_init(&pool->wake) || uv_async_init(loop, &pool->finished, finish_tasks))
        heap_exhausted();
    pool->finished.data = pool;
    return pool;
}

static void free_pool(uv_handle_t *handle)
{
    free(handle->data);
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
    uv_cond_destroy(&pool->wake);
    uv_mutex_destroy(&pool->lock);
    uv_close((uv_handle_t *)&pool->finished, free_pool);
}

void workers_submit(workers *pool, task *job)
{
    uv_mutex_lock(&pool->lock);
    enqueue(&pool->waiting, job);
    size_t wanted = pool->working + pool->waiting.count;
    uv_mutex_unlock(&pool->lock);
    uv_cond_signal(&pool->wake);
    if (wanted > pool->threads.count && pool->threads.count < pool->most_threads)
        add_thread(pool);
}
