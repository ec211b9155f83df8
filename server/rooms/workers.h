// A thread pool for the loop thread, which alone may call it. Unlike libuv's own pool, it gives every long task a
// thread of its own, so that none holds up another. Brief tasks share a thread, since waking one costs as much as such
// a task.
#pragma once

#include <stdbool.h>
#include <uv.h>

typedef struct Task {
    void (*work)(void *context);   // on a worker
    void (*finish)(void *context); // then on the loop
    void *context;
    bool brief; // a guess; a wrong one delays others by a millisecond or two
    struct Task *next;
} Task;

typedef struct Workers Workers;

// The threads of a `background` pool have a lower priority.
Workers *workers_create(uv_loop_t *loop, size_t max_threads, bool background);

// No task may be unfinished.
void workers_destroy(Workers *workers);

// `task` must last, unchanged, until it has finished.
void workers_submit(Workers *workers, Task *task);
