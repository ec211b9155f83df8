#include "server/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

const char *const log_level_names[] = {"error", "warn", "info", "debug", NULL};

static LogLevel threshold = LOG_INFO;

void log_set_level(LogLevel most_detailed)
{
    threshold = most_detailed;
}

void log_line(LogLevel level, const char *format, ...)
{
    if (level > threshold)
        return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *letter = text; *letter; letter++) {
        if ((unsigned char)*letter < ' ' || *letter == 0x7f)
            *letter = '?';
    }

    struct timespec now;
    struct tm calendar;
    char stamp[32];
    clock_gettime(CLOCK_REALTIME, &now);
    (void)strftime(stamp, sizeof stamp, "%FT%T", gmtime_r(&now.tv_sec, &calendar));
    (void)fprintf(stderr, "%s.%03ldZ %s %s\n", stamp, now.tv_nsec / 1000000, log_level_names[level], text);
}
