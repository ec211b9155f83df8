// Why input was refused: a code, the place and a sentence.
#pragma once

#include "carom/types.h"

typedef enum {
    PROBLEM_NONE,
    PROBLEM_SYNTAX,
    PROBLEM_INVALID,
    PROBLEM_UNKNOWN_KEY,
    PROBLEM_UNKNOWN_OP,
    PROBLEM_UNAUTHORIZED,
    PROBLEM_FORBIDDEN,
    PROBLEM_NOT_FOUND,
    PROBLEM_CONFLICT,
    PROBLEM_TOO_LARGE,
    PROBLEM_LIMIT,
    PROBLEM_RATE_LIMITED,
    PROBLEM_UNSTABLE,
    PROBLEM_STORAGE,
    PROBLEM_UNAVAILABLE,
    PROBLEM_CODE_COUNT,
} problem_code;

typedef struct {
    problem_code code;
    unsigned line, column; // of a syntax error in text, from 1; otherwise 0
    char path[192];        // such as "bodies[3].shape.radius"; may be empty
    char message[384];
} problem;

// The code as clients see it, such as "not_found".
const char *problem_code_name(problem_code code);
int problem_http_status(problem_code code);

// These three return false, so that a reader can `return refuse(…)`.
bool refuse(problem *why, problem_code code, const char *path, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// Puts a parent before the path, as "bodies[3]" before "shape.radius".
bool refuse_within(problem *why, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool refuse_as_core(problem *why, const carom_error *error);

// One line that names the source, the place and the cause, such as "a.json: bodies[3].mass: must be …".
void problem_describe(const problem *why, const char *source, char *text, size_t size);
