// The header of a PLY file: its elements, their properties, and the role of each in the mesh.
#pragma once

#include "server/import/common/scanner.h"

typedef struct {
    const char *name, *other_name;
    size_t size;
    enum { PLY_SIGNED, PLY_UNSIGNED, PLY_REAL } kind;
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
    unsigned roles; // a bit for each PlyRole among its properties
} PlyElement;

typedef struct {
    enum { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } format;
    ARRAY(PlyElement) elements;
    ARRAY(PlyProperty) properties;
} PlyHeader;

// Stops after the word "end_header". The caller frees the two arrays, also on failure.
bool read_ply_header(Scanner *scanner, PlyHeader *header);
