// Threads that do the loop's computing. Unlike libuv's own pool, this one grows whenever all its threads are busy, so
// that a long task never holds up a short one.
#pragma once

#include <stdbool.h>
#include <uv.h>

typedef struct task {
    void (*work)(void *context);   // on a worker
    void (*finish)(void *context); // then on the loop
    void *context;
    struct task *next;
} task;

typedef struct workers workers;

// The threads of a `background` pool give way to all others.
workers *workers_create(uv_loop_t *loop, size_t most_threads, bool background);

// No task may be unfinished.
void workers_destroy(workers *pool);

// `job` must last until it has finished.
void workers_submit(workers *pool, task *job);
