// The mesh-file readers that a host lends to the simulation, which has none of its own.
#pragma once

#include "carom/mesh.h"

typedef struct {
    // Reads one of the operator's files. Returns NULL on failure.
    carom_mesh *(*read_file)(const char *path, carom_error *error);
} MeshReaders;
