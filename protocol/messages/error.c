#include "protocol/messages/error.h"

#include <assert.h>
#include <stdio.h>

static const struct {
    const char *name;
    int http_status;
} codes[ERROR_CODE_COUNT] = {
    [CAROM_OK] = {"ok", 200},
    [CAROM_ERROR_SYNTAX] = {"syntax", 400},
    [CAROM_ERROR_INVALID] = {"invalid", 400},
    [CAROM_ERROR_UNKNOWN_KEY] = {"unknown_key", 400},
    [CAROM_ERROR_UNKNOWN_OP] = {"unknown_op", 400},
    [CAROM_ERROR_UNAUTHORIZED] = {"unauthorized", 401},
    [CAROM_ERROR_FORBIDDEN] = {"forbidden", 403},
    [CAROM_ERROR_NOT_FOUND] = {"not_found", 404},
    [CAROM_ERROR_CONFLICT] = {"conflict", 409},
    [CAROM_ERROR_TOO_LARGE] = {"too_large", 413},
    [CAROM_ERROR_LIMIT] = {"limit", 422},
    [CAROM_ERROR_MEMORY] = {"unavailable", 503},
    [CAROM_ERROR_RATE_LIMITED] = {"rate_limited", 429},
    [CAROM_ERROR_UNSTABLE] = {"unstable", 422},
    [CAROM_ERROR_STORAGE] = {"storage", 507},
    [CAROM_ERROR_UNAVAILABLE] = {"unavailable", 503},
};

const char *error_code_name(carom_status code)
{
    assert((unsigned)code < ERROR_CODE_COUNT);
    return codes[code].name;
}

int error_http_status(carom_status code)
{
    assert((unsigned)code < ERROR_CODE_COUNT);
    return codes[code].http_status;
}

void error_describe(const carom_error *error, const char *source, char *text, size_t size)
{
    if (error->column)
        (void)snprintf(text, size, "%s:%u:%u: %s", source, error->line, error->column, error->message);
    else if (error->line)
        (void)snprintf(text, size, "%s:%u: %s%s%s", source, error->line, error->path, error->path[0] ? ": " : "",
                       error->message);
    else
        (void)snprintf(text, size, "%s: %s%s%s", source, error->path, error->path[0] ? ": " : "", error->message);
}
