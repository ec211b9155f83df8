// One run of Qhull, which prints nothing.
#pragma once

#include <libqhull_r/qhull_ra.h>
#include <stdbool.h>

typedef struct {
    qhT state;
    FILE *messages;
    char unread[64];
} QhullRun;

// On points in three dimensions; returns whether it succeeded. Either way the run must be ended. Needs a memory guard.
bool qhull_begin(QhullRun *run, char *command, double *coordinates, size_t count);
void qhull_end(QhullRun *run);
