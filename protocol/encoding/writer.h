// Writes values in order, as MessagePack or JSON. Start with `Writer out = {.format = …}`; free `out.bytes`.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/encoding/value.h"

typedef struct {
    Encoding format;
    Buffer bytes; // the writer appends, so a caller may put a header here first
    unsigned depth;
    struct {
        size_t start;
        uint32_t count;
        bool is_map;
    } open[2 * VALUE_DEPTH_LIMIT];
} Writer;

// Each opens a container, which `write_end` closes. In a map, a key comes before each value.
void write_map(Writer *out);
void write_array(Writer *out);
void write_end(Writer *out);

// Returns `out`, for `write_integer(write_key(out, "tick"), tick)`.
Writer *write_key(Writer *out, const char *key);

void write_null(Writer *out);
void write_boolean(Writer *out, bool value);
void write_integer(Writer *out, int64_t number);

// 64 bits in MessagePack; in JSON, the fewest digits that read back the same.
void write_real(Writer *out, double number);
void write_reals(Writer *out, const double *numbers, size_t count);
void write_vector(Writer *out, carom_vector vector);
void write_rotation(Writer *out, carom_rotation rotation);
void write_ids(Writer *out, const carom_id *ids, size_t count);

// As an integer, or in 32 bits of MessagePack, if that is exact.
void write_shortest_real(Writer *out, double number);

// A byte that is not UTF-8, as in a file's name or a quotation that was cut short, becomes U+FFFD: strict decoders
// would refuse the whole message.
void write_string(Writer *out, const char *text);

// JSON has no bytes, and gets null.
void write_bytes(Writer *out, const void *bytes, size_t size);

void write_value(Writer *out, const Value *item);

// Writes a value that a MessagePack writer made, in this writer's format.
void write_encoded(Writer *out, const void *messagepack, size_t size);
