// A tree of values, read from JSON or MessagePack. It lives in an arena, at 16 bytes a value.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/messages/error.h"

enum { VALUE_DEPTH_LIMIT = 32 };

// A value in MessagePack; empty for none.
typedef struct {
    const void *bytes;
    size_t size;
} EncodedValue;

typedef enum { ENCODING_MESSAGEPACK, ENCODING_JSON } Encoding;

typedef enum {
    VALUE_NULL,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_STRING, // sound UTF-8, with a terminating zero and no other
    VALUE_BYTES,
    VALUE_ARRAY,
    VALUE_MAP,
} ValueType;

typedef struct Value {
    ValueType type;
    uint32_t count; // bytes, items or members
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *text;
        struct Value *items;
        struct Member *members;
    };
} Value;

typedef struct Member {
    const char *key;
    Value content;
} Member;

// Reads one value, and nothing after it. JSON may be UTF-8 or UTF-16, with a byte-order mark, comments and trailing
// commas. Returns NULL on failure.
Value *value_parse(Arena *arena, const void *bytes, size_t size, Encoding format, carom_error *error);

// Reads the MessagePack value at `*offset` among several, and moves past it.
Value *value_parse_next(Arena *arena, const void *bytes, size_t size, size_t *offset, carom_error *error);

// NULL if `map` is NULL, is no map, or lacks the key.
Value *value_get(const Value *map, const char *key);

bool value_is_number(const Value *item);
double value_number(const Value *item);

// NULL unless `item` is a string.
const char *value_text(const Value *item);
