// Mesh files. Carom reads OBJ, STL, PLY, OFF, glTF, GLB and 3MF itself, and other formats through Assimp.
#pragma once

#include "simulation/scene/mesh_readers.h"

// Reads the operator's file; a path from the network must never come here. On failure it returns NULL, and the
// error's message names the file and the place in it: "cow.obj:12: face 3 names vertex 9, but…".
carom_mesh *mesh_file_read(const char *path, carom_error *error);

// The same for files in memory. The first is the model, and the others are those that it may name. It opens no file
// and never calls Assimp. It runs in this process, so bytes from the network go through `upload_read` instead.
carom_mesh *mesh_file_parse(const NamedBytes *files, size_t count, size_t triangle_limit, carom_error *error);
