// Numbers in binary files.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Loads an unsigned integer of up to 8 bytes.
static inline uint64_t load_bits(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    return bits;
}

// Loads a two's complement integer of up to 8 bytes.
static inline double load_signed(const uint8_t *bytes, size_t size, bool big_endian)
{
    assert(size >= 1 && size <= sizeof(uint64_t));
    uint64_t bits = load_bits(bytes, size, big_endian), sign = (uint64_t)1 << (8 * size - 1);
    return bits & sign ? -(double)((~bits & (sign - 1)) + 1) : (double)bits;
}

// Loads a float or a double.
static inline double load_real(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t bits = load_bits(bytes, size, big_endian);
    union {
        uint32_t bits;
        float real;
    } single = {(uint32_t)bits};
    union {
        uint64_t bits;
        double real;
    } wide = {bits};
    return size == sizeof single ? single.real : wide.real;
}
