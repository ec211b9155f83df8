// One reader a format. Each fills the soup, or refuses the file and returns false.
#pragma once

#include "server/import/scanner.h"

bool read_obj(Scanner *scanner);
bool read_off(Scanner *scanner);
bool read_ply(Scanner *scanner);
bool read_text_stl(Scanner *scanner);
bool read_binary_stl(const uint8_t *bytes, size_t size, Soup *soup);

// Whether the size is just what a binary STL file's header says.
bool fits_binary_stl(const uint8_t *bytes, size_t size);

// Whether this is the first word of an OFF file.
bool is_off_keyword(Word first);

bool assimp_reads(const char *extension); // with its dot
bool read_with_assimp(const char *path, Soup *soup);

// An integer of up to 8 bytes.
static inline uint64_t load_bits(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    return bits;
}

// A float or a double.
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
