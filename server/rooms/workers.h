// Threads that do the loop's computing. Unlike libuv's own pool, this one gives every long task a thread of its own, so
// that none holds up another. Brief tasks share a thread, as to wake one costs as much as they do.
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

// The threads of a `background` pool give way to all others.
Workers *workers_create(uv_loop_t *loop, size_t most_threads, bool background);

// No task may be unfinished.
void workers_destroy(Workers *workers);

// `task` must last, unchanged, until it has finished.
void workers_submit(Workers *workers, Task *task);
