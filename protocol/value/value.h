// A tree of values, read from JSON or MessagePack. It lives in an arena, at 16 bytes a value.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/problem.h"

enum { VALUE_DEPTH_LIMIT = 32 };

typedef enum { ENCODING_MESSAGEPACK, ENCODING_JSON } encoding;

typedef enum {
    VALUE_NULL,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_STRING, // sound UTF-8, with a terminating zero and no other
    VALUE_BYTES,
    VALUE_ARRAY,
    VALUE_MAP,
} value_type;

typedef struct value {
    value_type type;
    uint32_t count; // bytes, items or members
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *text;
        struct value *items;
        struct member *members;
    };
} value;

typedef struct member {
    const char *key;
    value content;
} member;

// Reads one value, and nothing after it. JSON may be UTF-8 or UTF-16, with a byte-order mark, comments and trailing
// commas. Returns NULL on failure.
value *value_parse(arena *memory, const void *bytes, size_t size, encoding format, problem *why);

// Reads the MessagePack value at `*offset` among several, and moves past it.
value *value_parse_next(arena *memory, const void *bytes, size_t size, size_t *offset, problem *why);

// NULL if `map` is NULL, is no map, or lacks the key.
value *value_get(const value *map, const char *key);

bool value_is_number(const value *item);
double value_number(const value *item);

// NULL unless `item` is a string.
const char *value_text(const value *item);
