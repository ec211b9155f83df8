// What a reader has found so far: vertices, and polygons that are not yet triangles.
#pragma once

#include "protocol/base/list.h"
#include "protocol/base/problem.h"

typedef struct {
    uint32_t end;  // of its corners
    uint32_t line; // 0 in a binary file
} soup_face;

typedef struct {
    LIST(carom_vector) vertices;
    LIST(uint32_t) corners; // these may name vertices that are still to come
    LIST(soup_face) faces;
    size_t triangle_count;
    unsigned first_index; // what the file calls its first vertex
    unsigned line;        // where the reader is, in a text file
    problem why;
} soup;

// All of these return false once they have refused the file.
bool soup_refuse(soup *found, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool soup_check_size(soup *found, double vertex_count, double triangle_count);
bool soup_add_vertex(soup *found, carom_vector vertex);
bool soup_add_corner(soup *found, double index); // as the file counts
bool soup_end_face(soup *found);

// Cuts the polygons into triangles. Returns NULL once it has refused the file.
carom_mesh *soup_to_mesh(soup *found);

void soup_free(soup *found);
