// An error as users see it: its code on the wire and over HTTP, and as one line of text.
#pragma once

#include "base/error.h"

enum { ERROR_CODE_COUNT = CAROM_ERROR_UNAVAILABLE + 1 };

// The code as clients see it, such as "not_found".
const char *error_code_name(carom_status code);
int error_http_status(carom_status code);

// One line that names the source, the place and the cause, such as "a.json: bodies[3].mass: must be …".
void error_describe(const carom_error *error, const char *source, char *text, size_t size);
