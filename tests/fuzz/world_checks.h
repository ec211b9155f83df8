// What the fuzzers of scenes, operations and stored state share.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "protocol/history/history.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// Small, so that an input cannot ask for long work.
#define FUZZ_LIMITS ((world_limits){.bodies = 40, .triangles = 2000, .soft_points = 200})

// MessagePack maps start with a byte that JSON never does.
static inline encoding encoding_of(const uint8_t *bytes, size_t size)
{
    return size && (bytes[0] & 0xf0) == 0x80 ? ENCODING_MESSAGEPACK : ENCODING_JSON;
}

// What the product writes, it must be able to read.
static inline void require_readable(writer *out)
{
    arena memory = {0};
    problem why;
    if (out->depth || !value_parse(&memory, out->bytes.items, out->bytes.count, out->format, &why))
        abort();
    arena_free(&memory);
    list_free(&out->bytes);
}

static inline void describe_world(simulation *world, bool must_load)
{
    writer text = {.format = ENCODING_JSON}, hello = {.format = ENCODING_MESSAGEPACK};
    simulation_write_scene(world, &text);
    problem why;
    simulation *saved = simulation_load(text.bytes.items, text.bytes.count, ENCODING_JSON,
                                        &(simulation_options){.limits = WIDEST_LIMITS}, &why);
    if (!saved && must_load) {
        (void)fprintf(stderr, "the saved scene does not load: %s: %s\n", why.path, why.message);
        abort();
    }
    simulation_destroy(saved);
    require_readable(&text);
    write_map(&hello);
    simulation_write_hello(world, &hello);
    write_end(&hello);
    require_readable(&hello);
}
