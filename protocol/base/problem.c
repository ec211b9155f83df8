#include "protocol/base/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int http_status;
} codes[PROBLEM_CODE_COUNT] = {
    [PROBLEM_NONE] = {"ok", 200},
    [PROBLEM_SYNTAX] = {"syntax", 400},
    [PROBLEM_INVALID] = {"invalid", 400},
    [PROBLEM_UNKNOWN_KEY] = {"unknown_key", 400},
    [PROBLEM_UNKNOWN_OP] = {"unknown_op", 400},
    [PROBLEM_UNAUTHORIZED] = {"unauthorized", 401},
    [PROBLEM_FORBIDDEN] = {"forbidden", 403},
    [PROBLEM_NOT_FOUND] = {"not_found", 404},
    [PROBLEM_CONFLICT] = {"conflict", 409},
    [PROBLEM_TOO_LARGE] = {"too_large", 413},
    [PROBLEM_LIMIT] = {"limit", 422},
    [PROBLEM_RATE_LIMITED] = {"rate_limited", 429},
    [PROBLEM_UNSTABLE] = {"unstable", 422},
    [PROBLEM_STORAGE] = {"storage", 507},
    [PROBLEM_UNAVAILABLE] = {"unavailable", 503},
};

const char *problem_code_name(problem_code code)
{
    return codes[code].name;
}

int problem_http_status(problem_code code)
{
    return codes[code].http_status;
}

// Problems quote users' text and go to terminals, logs and WebSockets: so no control characters, and no UTF-8
// sequence that the end of the field cut in two.
static void make_printable(char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        size_t sequence = 1 + (size_t)(byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
        if (i + sequence > length) {
            text[i] = '\0';
            return;
        }
        if (byte < ' ' || byte == 0x7f)
            text[i] = '?';
    }
}

bool refuse(problem *why, problem_code code, const char *path, const char *format, ...)
{
    problem fresh = {.code = code};
    (void)snprintf(fresh.path, sizeof fresh.path, "%s", path);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    make_printable(fresh.path);
    make_printable(fresh.message);
    *why = fresh;
    return false;
}

bool refuse_within(problem *why, const char *format, ...)
{
    char path[2 * sizeof why->path + 1];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path, sizeof why->path, format, arguments);
    va_end(arguments);
    size_t used = strlen(path);
    bool dot = used && why->path[0] && why->path[0] != '[';
    (void)snprintf(path + used, sizeof path - used, "%s%s", dot ? "." : "", why->path);
    memcpy(why->path, path, sizeof why->path - 1);
    why->path[sizeof why->path - 1] = '\0';
    make_printable(why->path);
    return false;
}

bool refuse_as_core(problem *why, const carom_error *error)
{
    static const problem_code from_status[] = {
        [CAROM_OK] = PROBLEM_INVALID,
        [CAROM_ERROR_INVALID] = PROBLEM_INVALID,
        [CAROM_ERROR_NOT_FOUND] = PROBLEM_NOT_FOUND,
        [CAROM_ERROR_LIMIT] = PROBLEM_LIMIT,
        [CAROM_ERROR_MEMORY] = PROBLEM_UNAVAILABLE,
    };
    return refuse(why, from_status[error->code], error->path, "%s", error->message);
}

void problem_describe(const problem *why, const char *source, char *text, size_t size)
{
    if (why->column)
        (void)snprintf(text, size, "%s:%u:%u: %s", source, why->line, why->column, why->message);
    else if (why->line)
        (void)snprintf(text, size, "%s:%u: %s%s%s", source, why->line, why->path, why->path[0] ? ": " : "",
                       why->message);
    else
        (void)snprintf(text, size, "%s: %s%s%s", source, why->path, why->path[0] ? ": " : "", why->message);
}
