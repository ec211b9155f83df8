// A tree of values, read from JSON or MessagePack. It lives in an arena, at 16 bytes a value.
#pragma once

#include "base/error.h"
#include "protocol/base/arena.h"

enum {
    VALUE_DEPTH_LIMIT = 32, // of lists and maps inside one another; it bounds the recursion over a tree
    ROW_LIMIT = 16,         // the numbers in one row of a number list; the lists in the schemas' rows are shorter
};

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
    VALUE_STRING, // well-formed UTF-8, with a terminating zero and no other
    VALUE_BYTES,
    // A list of more than ROW_LIMIT finite numbers, or rows of them, such as a mesh's vertices. Its items stay in
    // MessagePack, where a small one takes 1 byte and not 16, so only a ListCursor reads them.
    VALUE_NUMBER_LIST,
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
        const EncodedValue *numbers;
        struct Value *items;
        struct Member *members;
    };
} Value;

typedef struct Member {
    const char *key;
    Value content;
} Member;

// Reads one value, and nothing after it. JSON may have comments and trailing commas, and may be UTF-16 or UTF-32 if it
// starts with a byte-order mark. Returns NULL on failure. It makes no number lists.
Value *value_parse(Arena *arena, const void *bytes, size_t size, Encoding encoding, carom_error *error);

// The most memory that the tree of a message may take is FACTOR times its size, plus ALLOWANCE. The densest scenes take
// about 7 times their size, and meshes about once. The allowance leaves room for any `data` in a small message.
enum { MESSAGE_TREE_FACTOR = 8, MESSAGE_TREE_ALLOWANCE = 4 << 20 };

// The same, for bytes from the network. It makes number lists, and fails rather than pass the bound above.
Value *value_parse_message(Arena *arena, const void *bytes, size_t size, Encoding encoding, carom_error *error);

// Reads the MessagePack value at `*offset` among several, and moves past it.
Value *value_parse_next(Arena *arena, const void *bytes, size_t size, size_t *offset, carom_error *error);

// NULL if `map` is NULL, is no map, or lacks the key.
Value *value_get(const Value *map, const char *key);

// The same, but a key that the map lacks is added, as null. That moves the map's members.
Value *value_put(Arena *arena, Value *map, const char *key);

bool value_is_number(const Value *value);
double value_number(const Value *value);

// NULL unless `value` is a string.
const char *value_text(const Value *value);

// Whether `value` is an array or a number list. It may be NULL.
bool value_is_list(const Value *value);

// Reads either kind of list in order. Start with `ListCursor cursor = {.list = list}`.
typedef struct {
    const Value *list;
    uint32_t index; // of the next item
    size_t offset;
    Value item, row[ROW_LIMIT];
} ListCursor;

// The list must have an item left. That of a number list lasts until the next call.
Value *list_next(ListCursor *cursor);
