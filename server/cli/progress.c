#include "server/cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/base/clock.h"

enum { WIDTH = 30 };
static const double PATIENCE = 0.5, REDRAW_PERIOD = 0.1; // seconds

progress progress_start(const char *unit, uint64_t total)
{
    double now = clock_now();
    return (progress){unit, total, isatty(STDERR_FILENO), false, now, now + PATIENCE};
}

void progress_update(progress *bar, uint64_t done)
{
    if (!bar->on_terminal || !done || done > bar->total)
        return;
    double now = clock_now();
    if (now < bar->next_drawing)
        return;
    double share = (double)done / (double)bar->total;
    char filled[WIDTH + 1] = {0};
    for (int i = 0; i < WIDTH; i++)
        filled[i] = i < share * WIDTH ? '#' : '-';
    (void)fprintf(stderr, "\r[%s] %3.0f%%  %llu/%llu %s, %.0f s left\033[K", filled, 100 * share,
                  (unsigned long long)done, (unsigned long long)bar->total, bar->unit,
                  (now - bar->start) * (1 - share) / share);
    bar->shown = true;
    bar->next_drawing = now + REDRAW_PERIOD;
}

void progress_make_way(progress *bar)
{
    struct stat output;
    if (!bar->on_terminal || (fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode)))
        return;
    progress_hide(bar);
    // What goes down a pipe is likely to reach the terminal too, a moment later.
    bar->next_drawing = fmax(bar->next_drawing, clock_now() + REDRAW_PERIOD);
}

void progress_hide(progress *bar)
{
    if (bar->shown)
        (void)fputs("\r\033[K", stderr);
    bar->shown = false;
}
