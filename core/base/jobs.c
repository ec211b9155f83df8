#include "base/jobs.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/memory.h"
#include "carom/host.h"
#include "math/scalar.h"

// A step runs hundreds of short loops, so between them a worker spins rather than sleeps: for about 0.2 ms.
enum { SPINS_BEFORE_SLEEP = 8192 };

// The caller spins this long for the last ranges to finish, and then yields in case their workers have no processor.
enum { SPINS_BEFORE_YIELD = 2048 };

enum { MAX_RANGES = 0xffff }; // the index of a range has 16 bits in a Share

// A thread's own ranges of a loop, as first << 16 | end. It takes them from the front and others steal from the back,
// so in loop after loop the same thread meets the same data.
typedef struct {
    _Alignas(64) atomic_uint ranges;
    pthread_t thread;
    carom_jobs *jobs;
} Share;

struct carom_jobs {
    Share shares[MAX_WORKERS];
    _Alignas(64) atomic_uint loops_begun;
    JobFunction *function; // these four are read only by a thread that holds a range
    void *context;
    uint32_t count, grain;
    _Alignas(64) atomic_uint ranges_left;
    _Alignas(64) atomic_uint sleepers;
    atomic_bool taken, stopping, out_of_memory;
    uint32_t workers, started;
    carom_task_system system; // if it has a `run`, that takes the place of the threads
    pthread_mutex_t lock;
    pthread_cond_t wake;
};

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static bool claim(Share *from, bool own, uint32_t *range)
{
    uint32_t ranges = atomic_load_explicit(&from->ranges, memory_order_relaxed);
    while (ranges >> 16 < (ranges & MAX_RANGES)) {
        *range = own ? ranges >> 16 : (ranges & MAX_RANGES) - 1;
        if (atomic_compare_exchange_weak(&from->ranges, &ranges, own ? ranges + (1 << 16) : ranges - 1))
            return true;
    }
    return false;
}

typedef struct {
    carom_jobs *jobs;
    uint32_t worker, claimed;
} Participation;

static void run_ranges(void *context)
{
    Participation *participation = context;
    carom_jobs *jobs = participation->jobs;
    for (uint32_t i = 0, range; i < jobs->workers; i++)
        while (claim(&jobs->shares[(participation->worker + i) % jobs->workers], i == 0, &range)) {
            participation->claimed++;
            uint32_t begin = range * jobs->grain;
            if (!jobs->out_of_memory) // which leaves a worker's scratch half written
                jobs->function(jobs->context, begin, minu(begin + jobs->grain, jobs->count), participation->worker);
        }
}

static void take_part(carom_jobs *jobs, uint32_t worker)
{
    Participation participation = {jobs, worker, 0};
    while (!memory_guard(run_ranges, &participation))
        jobs->out_of_memory = true;
    if (participation.claimed)
        jobs->ranges_left -= participation.claimed;
}

static void take_part_as_task(void *jobs, uint32_t worker)
{
    assert(worker < ((carom_jobs *)jobs)->workers);
    take_part(jobs, worker);
}

static void await_loop(carom_jobs *jobs, uint32_t seen)
{
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
        if (jobs->loops_begun != seen)
            return;
        relax();
    }
    pthread_mutex_lock(&jobs->lock);
    jobs->sleepers++;
    while (jobs->loops_begun == seen)
        pthread_cond_wait(&jobs->wake, &jobs->lock);
    jobs->sleepers--;
    pthread_mutex_unlock(&jobs->lock);
}

static void *run_worker(void *context)
{
    Share *own = context;
    carom_jobs *jobs = own->jobs;
    for (uint32_t seen = jobs->loops_begun; !jobs->stopping; seen = jobs->loops_begun) {
        take_part(jobs, (uint32_t)(own - jobs->shares));
        await_loop(jobs, seen);
    }
    return NULL;
}

static void announce(carom_jobs *jobs)
{
    jobs->loops_begun++;
    if (jobs->sleepers) {
        pthread_mutex_lock(&jobs->lock);
        pthread_cond_broadcast(&jobs->wake);
        pthread_mutex_unlock(&jobs->lock);
    }
}

static void run_on_threads(carom_jobs *jobs)
{
    announce(jobs);
    take_part(jobs, 0);
    for (uint32_t spin = 0; jobs->ranges_left; spin++)
        spin < SPINS_BEFORE_YIELD ? relax() : (void)sched_yield();
}

void jobs_for(carom_jobs *jobs, uint32_t count, uint32_t grain, JobFunction *function, void *context)
{
    if (!jobs || count <= grain) {
        if (count)
            function(context, 0, count, 0);
        return;
    }
    assert(grain > 0 && jobs->ranges_left == 0); // loops do not nest
    grain *= count / grain / (MAX_RANGES / MAX_WORKERS) + 1;
    uint32_t ranges = (count - 1) / grain + 1;
    jobs->function = function;
    jobs->context = context;
    jobs->count = count;
    jobs->grain = grain;
    atomic_store_explicit(&jobs->ranges_left, ranges, memory_order_relaxed);
    for (uint32_t i = 0; i < jobs->workers; i++)
        atomic_store_explicit(&jobs->shares[i].ranges,
                              ranges * i / jobs->workers << 16 | ranges * (i + 1) / jobs->workers,
                              memory_order_release);
    if (jobs->system.run)
        jobs->system.run(jobs->system.context, take_part_as_task, jobs, minu(jobs->workers, ranges));
    else
        run_on_threads(jobs);
    assert(jobs->ranges_left == 0);
    if (jobs->out_of_memory) {
        jobs->out_of_memory = false;
        memory_exhausted();
    }
}

carom_jobs *jobs_acquire(carom_jobs *jobs)
{
    return jobs && jobs->workers > 1 && !atomic_exchange(&jobs->taken, true) ? jobs : NULL;
}

void jobs_release(carom_jobs *jobs)
{
    if (jobs)
        jobs->taken = false;
}

uint32_t jobs_workers(const carom_jobs *jobs)
{
    return jobs ? jobs->workers : 1;
}

static carom_status allocate_jobs(void *result)
{
    *(carom_jobs **)result = allocate(carom_jobs, 1);
    return CAROM_OK;
}

static carom_status make_jobs(uint32_t workers, const char *path, carom_jobs **jobs, carom_error *error)
{
    *jobs = NULL;
    if (!check_range(workers, 1, UINT32_MAX, path, error))
        return CAROM_ERROR_INVALID;
    if (guarded(allocate_jobs, jobs, error) != CAROM_OK)
        return CAROM_ERROR_MEMORY;
    (*jobs)->workers = minu(workers, MAX_WORKERS);
    pthread_mutex_init(&(*jobs)->lock, NULL);
    pthread_cond_init(&(*jobs)->wake, NULL);
    return CAROM_OK;
}

carom_status carom_jobs_create_on(const carom_task_system *system, carom_jobs **jobs, carom_error *error)
{
    *jobs = NULL;
    if (!system->run)
        return error_set(error, CAROM_ERROR_INVALID, "run", "is missing");
    carom_status status = make_jobs(system->workers, "workers", jobs, error);
    if (status == CAROM_OK)
        (*jobs)->system = *system;
    return status;
}

carom_jobs *carom_jobs_create(uint32_t threads, carom_error *error)
{
    carom_jobs *jobs;
    if (make_jobs(threads, "threads", &jobs, error) != CAROM_OK)
        return NULL;
    for (jobs->started = 1; jobs->started < jobs->workers; jobs->started++) {
        Share *next = &jobs->shares[jobs->started];
        next->jobs = jobs;
        if (pthread_create(&next->thread, NULL, run_worker, next)) {
            carom_jobs_destroy(jobs);
            error_set(error, CAROM_ERROR_LIMIT, "threads", "the system refused to start %u threads", threads);
            return NULL;
        }
    }
    return jobs;
}

void carom_jobs_destroy(carom_jobs *jobs)
{
    if (!jobs)
        return;
    jobs->stopping = true;
    announce(jobs);
    for (uint32_t i = 1; i < jobs->started; i++)
        pthread_join(jobs->shares[i].thread, NULL);
    pthread_cond_destroy(&jobs->wake);
    pthread_mutex_destroy(&jobs->lock);
    memory_free(jobs);
}
