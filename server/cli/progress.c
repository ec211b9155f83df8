#include "server/cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/base/clock.h"

enum { BAR_WIDTH = 30 };                                    // columns
static const double FIRST_DELAY = 0.5, REDRAW_PERIOD = 0.1; // seconds

Progress progress_start(const char *unit, uint64_t total)
{
    double now = clock_now();
    return (Progress){unit, total, isatty(STDERR_FILENO), false, now, now + FIRST_DELAY};
}

void progress_update(Progress *progress, uint64_t done)
{
    if (!progress->on_terminal || !done || done > progress->total)
        return;
    double now = clock_now();
    if (now < progress->next_drawing)
        return;
    double share = (double)done / (double)progress->total;
    char filled[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        filled[i] = i < share * BAR_WIDTH ? '#' : '-';
    (void)fprintf(stderr, "\r[%s] %3.0f%%  %llu/%llu %s, %.0f s left\033[K", filled, 100 * share,
                  (unsigned long long)done, (unsigned long long)progress->total, progress->unit,
                  (now - progress->start) * (1 - share) / share);
    progress->shown = true;
    progress->next_drawing = now + REDRAW_PERIOD;
}

void progress_make_way(Progress *progress)
{
    struct stat output;
    if (!progress->on_terminal || (fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode)))
        return;
    progress_hide(progress);
    // Output to a pipe often reaches the terminal a moment later, so the bar is not drawn again at once.
    progress->next_drawing = fmax(progress->next_drawing, clock_now() + REDRAW_PERIOD);
}

void progress_hide(Progress *progress)
{
    if (progress->shown)
        (void)fputs("\r\033[K", stderr);
    progress->shown = false;
}
