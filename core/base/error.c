#include "base/error.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

carom_status error_set(carom_error *error, carom_status code, const char *path, const char *format, ...)
{
    if (!error)
        return code;
    error->code = code;
    (void)snprintf(error->path, sizeof error->path, "%s", path);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return code;
}

void error_within(carom_error *error, const char *format, ...)
{
    if (!error)
        return;
    char path[2 * sizeof error->path + 1];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path, sizeof error->path, format, arguments);
    va_end(arguments);
    size_t used = strlen(path);
    (void)snprintf(path + used, sizeof path - used, "%s%s", error->path[0] ? "." : "", error->path);
    memcpy(error->path, path, sizeof error->path - 1);
    error->path[sizeof error->path - 1] = '\0';
}

typedef struct {
    carom_status (*work)(void *context);
    void *context;
    carom_status status;
} guarded_call;

static void run_guarded(void *context)
{
    guarded_call *call = context;
    call->status = call->work(call->context);
}

carom_status guarded(carom_status (*work)(void *context), void *context, carom_error *error)
{
    guarded_call call = {work, context, CAROM_OK};
    return memory_guard(run_guarded, &call) ? call.status : error_set(error, CAROM_ERROR_MEMORY, "", "out of memory");
}

bool check_range(double value, double low, double high, const char *path, carom_error *error)
{
    if (value >= low && value <= high)
        return true;
    error_set(error, CAROM_ERROR_INVALID, path, "is %g, but must be from %g to %g", value, low, high);
    return false;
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
    error_set(error, CAROM_ERROR_INVALID, path, "is NULL, but its count is %zu", count);
    return false;
}

bool check_rotation(carom_rotation value, const char *path, carom_error *error)
{
    double squared = value.x * value.x + value.y * value.y + value.z * value.z + value.w * value.w;
    if (isfinite(squared) && squared > 1e-12)
        return true;
    error_set(error, CAROM_ERROR_INVALID, path, "must be a quaternion that is not zero, such as [0, 0, 0, 1]");
    return false;
}

bool check_pose(carom_pose value, double limit, carom_error *error)
{
    return check_vector(value.position, limit, "position", error) && check_rotation(value.rotation, "rotation", error);
}
