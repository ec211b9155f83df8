#include "geometry/qhull.h"

#include "base/memory.h"

bool qhull_begin(QhullRun *run, char *command, double *coordinates, size_t count)
{
    run->messages = fmemopen(run->unread, sizeof run->unread, "w");
    if (!run->messages)
        memory_exhausted();
    qh_zero(&run->state, run->messages);
    return qh_new_qhull(&run->state, 3, (int)count, coordinates, False, command, NULL, run->messages) == 0;
}

void qhull_end(QhullRun *run)
{
    int blocks_left, bytes_left;
    qh_freeqhull(&run->state, !qh_ALL);
    qh_memfreeshort(&run->state, &blocks_left, &bytes_left);
    (void)fclose(run->messages);
}
