// Fitting Carom into a larger program: its memory, its threads, and its own objects.
#ifndef CAROM_HOST_H
#define CAROM_HOST_H

#include "carom/world.h"

CAROM_BEGIN_DECLARATIONS

// Any thread that calls the library or runs its tasks may call these two.
typedef struct {
    // Returns NULL if there is no memory. `alignment` is a power of two, and `size` a multiple of it.
    void *(*acquire)(void *context, size_t size, size_t alignment);
    void (*release)(void *context, void *block); // never of NULL
    void *context;                               // for the two above
} carom_allocator;

// Has all of the library's memory come from this allocator, for the rest of the process. Only Qhull's scratch and that
// of the C library still come from malloc. It must be the first call that the program makes, and otherwise fails.
carom_status carom_set_allocator(const carom_allocator *allocator, carom_error *error);

typedef void (*carom_task)(void *argument, uint32_t index);

typedef struct {
    // Calls task(argument, i) once for each i below `count`, and returns, on the thread that called it, when all are
    // done. They may run on any threads and in any order. None waits for another, so they may even run one by one.
    // Give each 256 KB of stack.
    void (*run)(void *context, carom_task task, void *argument, uint32_t count);
    void *context;    // for `run`
    uint32_t workers; // how many tasks can run at once; more than 64 count as 64
} carom_task_system;

// As carom_jobs_create, but it starts no threads: steps hand their loops to the program's own scheduler, some hundreds
// in each. The result is the same to the bit.
carom_status carom_jobs_create_on(const carom_task_system *system, carom_jobs **jobs, carom_error *error);

// Gives a body, joint or soft body a pointer of the caller's own, or with id 0 the world. The library never follows
// it. A thing's is kept in snapshots but not in images, and is no part of the hash. Pieces start with none.
carom_status carom_world_set_user_data(carom_world *world, carom_id id, void *data, carom_error *error);

// Sets `data`, to NULL if none was given. A thing that the last step removed still has its own, so that whoever reads
// the step's events can free it.
carom_status carom_world_user_data(const carom_world *world, carom_id id, void **data, carom_error *error);

CAROM_END_DECLARATIONS

#endif
