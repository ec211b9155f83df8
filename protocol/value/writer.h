// Writes values in order, as MessagePack or JSON. Start with `writer out = {.format = …}`; free `out.bytes`.
#pragma once

#include "protocol/base/list.h"
#include "protocol/value/value.h"

typedef struct {
    encoding format;
    buffer bytes; // what is there already stays, so a caller may reserve room for a header
    unsigned depth;
    struct {
        size_t start;
        uint32_t count;
        bool is_map;
    } open[2 * VALUE_DEPTH_LIMIT];
} writer;

// Each opens a container, which `write_end` closes. In a map, a key comes before each value.
void write_map(writer *out);
void write_array(writer *out);
void write_end(writer *out);

// Returns `out`, for `write_integer(write_key(out, "tick"), tick)`.
writer *write_key(writer *out, const char *key);

void write_null(writer *out);
void write_boolean(writer *out, bool truth);
void write_integer(writer *out, int64_t number);

// 64 bits in MessagePack; in JSON, the fewest digits that read back the same.
void write_real(writer *out, double number);
void write_reals(writer *out, const double *numbers, size_t count);
void write_vector(writer *out, carom_vector vector);
void write_rotation(writer *out, carom_rotation rotation);
void write_ids(writer *out, const carom_id *ids, size_t count);
void write_string(writer *out, const char *text);

// JSON has no bytes, and gets null.
void write_bytes(writer *out, const void *bytes, size_t size);

void write_value(writer *out, const value *item);

// Writes a value that a MessagePack writer made, in this writer's format.
void write_encoded(writer *out, const void *messagepack, size_t size);
