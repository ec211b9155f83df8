// Whatever reads as JSON or MessagePack is written and read again as the same bytes.
#include <string.h>

#include "world_checks.h"

static void round_trip(const uint8_t *bytes, size_t size, encoding format)
{
    arena memory = {0};
    problem why;
    const value *first = value_parse(&memory, bytes, size, format, &why);
    writer once = {.format = format}, twice = {.format = format};
    if (first) {
        write_value(&once, first);
        const value *second = value_parse(&memory, once.bytes.items, once.bytes.count, format, &why);
        if (!second)
            abort();
        write_value(&twice, second);
        if (once.bytes.count != twice.bytes.count || memcmp(once.bytes.items, twice.bytes.items, once.bytes.count) != 0)
            abort();
    }
    list_free(&once.bytes);
    list_free(&twice.bytes);
    arena_free(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    round_trip(bytes, size, ENCODING_JSON);
    round_trip(bytes, size, ENCODING_MESSAGEPACK);
    return 0;
}
