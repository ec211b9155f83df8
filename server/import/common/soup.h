// The polygon soup that a reader fills: vertices and faces, checked as they come and triangulated at the end.
#pragma once

#include "base/error.h"
#include "protocol/base/buffer.h"
#include "server/import/common/affine.h"

typedef struct {
    uint32_t end;  // the index after its last corner
    uint32_t line; // 0 in a binary file
} SoupFace;

typedef struct {
    ARRAY(carom_vector) vertices;
    ARRAY(uint32_t) corners; // vertex indices, which may refer to vertices later in the file
    ARRAY(SoupFace) faces;
    size_t triangle_count, triangle_limit;
    size_t expanded;      // bytes that the reader has decompressed or decoded
    unsigned first_index; // the index of the first vertex in the file's own numbering
    unsigned line;        // the reader's position in a text file
    carom_error error;
} Soup;

// Each of these returns false after setting the soup's error.
bool soup_fail(Soup *soup, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool soup_check_size(Soup *soup, double vertex_count, double triangle_count);
bool soup_add_vertex(Soup *soup, carom_vector vertex);
bool soup_add_corner(Soup *soup, double index); // in the file's own numbering
bool soup_end_face(Soup *soup);

// Adds a transformed copy of a surface whose indices are in range. A mirrored copy still faces outwards.
bool soup_add_instance(Soup *soup, carom_surface surface, const Affine *transform);

// Counts bytes that are about to be decompressed or decoded, against a limit that follows from the triangle limit.
bool soup_expand(Soup *soup, double size);

// Triangulates the faces. Returns NULL after setting the soup's error.
carom_mesh *soup_to_mesh(Soup *soup);

void soup_free(Soup *soup);
