// The header of a PLY file: its elements, their properties, and what each is to us.
#pragma once

#include "protocol/mesh_file/scanner.h"

typedef struct {
    const char *name, *other_name;
    size_t size;
    enum { PLY_SIGNED, PLY_UNSIGNED, PLY_REAL } form;
} ply_type;

typedef enum { PLY_X, PLY_Y, PLY_Z, PLY_CORNERS, PLY_STRIPS, PLY_UNUSED } ply_role;

typedef struct {
    const ply_type *type;
    const ply_type *count_type; // NULL unless it is a list
    ply_role role;
} ply_property;

typedef struct {
    word name;
    uint32_t count;
    size_t first_property, property_count;
    unsigned roles; // a bit for each that its properties have
} ply_element;

typedef struct {
    enum { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } format;
    LIST(ply_element) elements;
    LIST(ply_property) properties;
} ply_header;

// Stops after the word "end_header". The caller frees the two lists, also on failure.
bool read_ply_header(scanner *text, ply_header *header);
