// What a reader has found so far: vertices, and polygons that are not yet triangles.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/messages/error.h"

typedef struct {
    uint32_t end;  // of its corners
    uint32_t line; // 0 in a binary file
} SoupFace;

typedef struct {
    ARRAY(carom_vector) vertices;
    ARRAY(uint32_t) corners; // these may name vertices that are still to come
    ARRAY(SoupFace) faces;
    size_t triangle_count;
    unsigned first_index; // what the file calls its first vertex
    unsigned line;        // where the reader is, in a text file
    carom_error error;
} Soup;

// All of these return false once they have refused the file.
bool soup_fail(Soup *soup, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool soup_check_size(Soup *soup, double vertex_count, double triangle_count);
bool soup_add_vertex(Soup *soup, carom_vector vertex);
bool soup_add_corner(Soup *soup, double index); // as the file counts
bool soup_end_face(Soup *soup);

// Cuts the polygons into triangles. Returns NULL once it has refused the file.
carom_mesh *soup_to_mesh(Soup *soup);

void soup_free(Soup *soup);
