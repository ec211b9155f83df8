// The mesh-file readers that a host lends to the simulation, which has none of its own.
#pragma once

#include "carom/mesh.h"

typedef struct {
    const char *name;
    const void *bytes;
    size_t size;
} NamedBytes;

// A mesh file that a client sent.
typedef struct {
    const NamedBytes *files; // the model, and then any files that it names
    size_t file_count;
    size_t triangle_limit;
    double fit; // m; if not 0, the mesh is centred, and scaled until the longest side of its bounds is this long
} MeshUpload;

// Each returns NULL on failure, with a message that names the file.
typedef struct {
    carom_mesh *(*read_file)(const char *path, carom_error *error); // one of the operator's
    carom_mesh *(*read_upload)(const MeshUpload *upload, carom_error *error);
} MeshReaders;
