// Whatever reads as JSON or MessagePack is written and read again as the same bytes.
#include <string.h>

#include "world_checks.h"

static void round_trip(const uint8_t *bytes, size_t size, Encoding format)
{
    Arena arena = {0};
    carom_error error;
    const Value *first = value_parse(&arena, bytes, size, format, &error);
    Writer once = {.format = format}, twice = {.format = format};
    if (first) {
        write_value(&once, first);
        const Value *second = value_parse(&arena, once.bytes.items, once.bytes.count, format, &error);
        if (!second)
            abort();
        write_value(&twice, second);
        if (once.bytes.count != twice.bytes.count || memcmp(once.bytes.items, twice.bytes.items, once.bytes.count) != 0)
            abort();
    }
    array_free(&once.bytes);
    array_free(&twice.bytes);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    round_trip(bytes, size, ENCODING_JSON);
    round_trip(bytes, size, ENCODING_MESSAGEPACK);
    return 0;
}
