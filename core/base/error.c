#include "base/error.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/utf8.h"

// A shorter quaternion has no direction that normalising could trust.
static const double MIN_SQUARED_QUATERNION = 1e-12;

// Errors quote users' text and go to terminals, logs and WebSockets. So a control character becomes '?', and a byte
// that is not UTF-8, such as part of a character that a quotation cut in two, is dropped.
static void make_printable(char *text)
{
    char *out = text;
    for (const char *in = text, *end = text + strlen(text); in < end;) {
        size_t length = utf8_sequence_length(in, (size_t)(end - in));
        memmove(out, in, length);
        if (length == 1 && ((unsigned char)*out < ' ' || *out == 0x7f))
            *out = '?';
        out += length;
        in += length ? length : 1;
    }
    *out = '\0';
}

static void format_error(carom_error *error, carom_status code, const char *path, const char *format, va_list arguments)
{
    if (!error)
        return;
    carom_error fresh = {.code = code}; // the path or an argument may point into `error`
    (void)snprintf(fresh.path, sizeof fresh.path, "%s", path);
    (void)vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    make_printable(fresh.path);
    make_printable(fresh.message);
    *error = fresh;
}

carom_status error_set(carom_error *error, carom_status code, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_error(error, code, path, format, arguments);
    va_end(arguments);
    return code;
}

bool fail(carom_error *error, carom_status code, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_error(error, code, path, format, arguments);
    va_end(arguments);
    return false;
}

bool error_within(carom_error *error, const char *format, ...)
{
    if (!error)
        return false;
    char path[2 * sizeof error->path + 1];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path, sizeof error->path, format, arguments);
    va_end(arguments);
    size_t used = strlen(path);
    bool dot = used && error->path[0] && error->path[0] != '[';
    (void)snprintf(path + used, sizeof path - used, "%s%s", dot ? "." : "", error->path);
    memcpy(error->path, path, sizeof error->path - 1);
    error->path[sizeof error->path - 1] = '\0';
    make_printable(error->path);
    return false;
}

typedef struct {
    carom_status (*work)(void *context);
    void *context;
    carom_status status;
} GuardedCall;

static void run_guarded(void *context)
{
    GuardedCall *call = context;
    call->status = call->work(call->context);
}

carom_status guarded(carom_status (*work)(void *context), void *context, carom_error *error)
{
    GuardedCall call = {work, context, CAROM_OK};
    return memory_guard(run_guarded, &call) ? call.status : error_set(error, CAROM_ERROR_MEMORY, "", "out of memory");
}

bool check_range(double value, double low, double high, const char *path, carom_error *error)
{
    if (value >= low && value <= high)
        return true;
    return fail(error, CAROM_ERROR_INVALID, path, "is %g, but must be from %g to %g", value, low, high);
}

bool check_vector(carom_vector value, double limit, const char *path, carom_error *error)
{
    return check_range(value.x, -limit, limit, path, error) && check_range(value.y, -limit, limit, path, error) &&
           check_range(value.z, -limit, limit, path, error);
}

bool check_items(const void *items, size_t count, const char *path, carom_error *error)
{
    if (items || count == 0)
        return true;
    return fail(error, CAROM_ERROR_INVALID, path, "is NULL, but its count is %zu", count);
}

bool check_rotation(carom_rotation value, const char *path, carom_error *error)
{
    double squared = value.x * value.x + value.y * value.y + value.z * value.z + value.w * value.w;
    if (isfinite(squared) && squared > MIN_SQUARED_QUATERNION)
        return true;
    return fail(error, CAROM_ERROR_INVALID, path, "must be a quaternion that is not zero, such as [0, 0, 0, 1]");
}

bool check_pose(carom_pose value, double limit, carom_error *error)
{
    return check_vector(value.position, limit, "position", error) && check_rotation(value.rotation, "rotation", error);
}
