// The header of a PLY file: its elements, their properties, and what each is to us.
#pragma once

#include "server/import/scanner.h"

typedef struct {
    const char *name, *other_name;
    size_t size;
    enum { PLY_SIGNED, PLY_UNSIGNED, PLY_REAL } schema;
} PlyType;

typedef enum { PLY_X, PLY_Y, PLY_Z, PLY_CORNERS, PLY_STRIPS, PLY_UNUSED } PlyRole;

typedef struct {
    const PlyType *type;
    const PlyType *count_type; // NULL unless it is a list
    PlyRole role;
} PlyProperty;

typedef struct {
    Word name;
    uint32_t count;
    size_t first_property, property_count;
    unsigned roles; // a bit for each that its properties have
} PlyElement;

typedef struct {
    enum { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } format;
    ARRAY(PlyElement) elements;
    ARRAY(PlyProperty) properties;
} PlyHeader;

// Stops after the word "end_header". The caller frees the two lists, also on failure.
bool read_ply_header(Scanner *scanner, PlyHeader *header);
