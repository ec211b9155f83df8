// What the fuzzers of scenes, operations and stored state share.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "simulation/history/history.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// Small, so that an input cannot ask for long work.
#define FUZZ_LIMITS ((WorldLimits){.bodies = 40, .triangles = 2000, .soft_points = 200})

// MessagePack maps start with a byte that JSON never does.
static inline Encoding encoding_of(const uint8_t *bytes, size_t size)
{
    return size && (bytes[0] & 0xf0) == 0x80 ? ENCODING_MESSAGEPACK : ENCODING_JSON;
}

// What the product writes, it must be able to read.
static inline void require_readable(Writer *out)
{
    Arena arena = {0};
    carom_error error;
    if (out->depth || !value_parse(&arena, out->bytes.items, out->bytes.count, out->format, &error))
        abort();
    arena_free(&arena);
    array_free(&out->bytes);
}

static inline void describe_world(Simulation *simulation, bool must_load)
{
    Writer text = {.format = ENCODING_JSON}, hello = {.format = ENCODING_MESSAGEPACK};
    simulation_write_scene(simulation, &text);
    carom_error error;
    Simulation *saved = simulation_load(text.bytes.items, text.bytes.count, ENCODING_JSON,
                                        &(SimulationOptions){.limits = WIDEST_LIMITS}, &error);
    if (!saved && must_load) {
        (void)fprintf(stderr, "the saved scene does not load: %s: %s\n", error.path, error.message);
        abort();
    }
    simulation_destroy(saved);
    require_readable(&text);
    write_map(&hello);
    simulation_write_hello(simulation, &hello);
    write_end(&hello);
    require_readable(&hello);
}
