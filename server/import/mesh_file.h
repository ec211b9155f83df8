// Mesh files: OBJ, STL, PLY and OFF by our own readers; glTF, GLB and the rest by Assimp.
#pragma once

#include "carom/mesh.h"

// Reads the operator's file; a path from the network must never come here. On failure it returns NULL, and the
// error's message names the file and, in a text format, the line: "cow.obj:12: a face names vertex 9, but…".
carom_mesh *mesh_file_read(const char *path, carom_error *error);

// The same for a file's bytes, in one of our own four formats. The name's extension counts if the bytes do not tell.
carom_mesh *mesh_file_parse(const char *name, const void *bytes, size_t size, carom_error *error);
