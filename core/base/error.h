// Filling in a carom_error.
#pragma once

#include "carom/types.h"

// Returns `code`. `error` may be NULL.
carom_status error_set(carom_error *error, carom_status code, const char *path, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// The same, for a function that returns whether it succeeded: it returns false.
bool fail(carom_error *error, carom_status code, const char *path, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// Puts a parent before the error's path, as "parts[2]" before "radius", and returns false.
bool error_within(carom_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Runs `work` under a memory guard, and returns its status or reports the lack of memory.
carom_status guarded(carom_status (*work)(void *context), void *context, carom_error *error);

// Each of these returns whether the value is valid, and otherwise fills in the error. NaN is never valid.
bool check_range(double value, double low, double high, const char *path, carom_error *error);
bool check_vector(carom_vector value, double limit, const char *path, carom_error *error);
bool check_items(const void *items, size_t count, const char *path, carom_error *error); // NULL only if count is 0
bool check_rotation(carom_rotation value, const char *path, carom_error *error);
bool check_pose(carom_pose value, double limit, carom_error *error); // the path is "position" or "rotation"
