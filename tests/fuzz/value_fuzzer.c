// Whatever reads as JSON or MessagePack is written and read again as the same bytes. The parse of a message gives
// the same value, unless it runs out of its budget.
#include <string.h>

#include "world_checks.h"

static void expect_same(const Value *value, const Writer *expected)
{
    if (!value)
        abort();
    Writer out = {.format = expected->format};
    write_value(&out, value);
    if (out.bytes.count != expected->bytes.count ||
        memcmp(out.bytes.items, expected->bytes.items, out.bytes.count) != 0)
        abort();
    array_free(&out.bytes);
}

static void round_trip(const uint8_t *bytes, size_t size, Encoding format)
{
    Arena arena = {0};
    carom_error error;
    const Value *first = value_parse(&arena, bytes, size, format, &error);
    const Value *message = value_parse_message(&arena, bytes, size, format, &error);
    if (first) {
        Writer once = {.format = format};
        write_value(&once, first);
        if (message || error.code != CAROM_ERROR_TOO_LARGE)
            expect_same(message, &once);
        expect_same(value_parse(&arena, once.bytes.items, once.bytes.count, format, &error), &once);
        array_free(&once.bytes);
    } else if (message) {
        abort();
    }
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    round_trip(bytes, size, ENCODING_JSON);
    round_trip(bytes, size, ENCODING_MESSAGEPACK);
    return 0;
}
