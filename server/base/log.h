// The server's log: one line an entry, on standard error, from any thread.
#pragma once

typedef enum { LOG_ERROR, LOG_WARN, LOG_INFO, LOG_DEBUG } LogLevel;

// By LogLevel, and ended by a NULL.
extern const char *const log_level_names[];

// Call it before any thread starts.
void log_set_level(LogLevel most_detailed);

// Control characters become '?', so that users' text cannot forge a line.
void log_line(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));
