// What must hold for any bytes as a mesh file: they give a valid mesh, or an error that names the file.
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/import/mesh_file.h"

enum { FUZZED_TRIANGLE_LIMIT = 10000 }; // instances would otherwise make each run slow

static inline void check_mesh_file(const char *name, const void *bytes, size_t size)
{
    carom_error error;
    carom_mesh *mesh = mesh_file_parse(&(NamedBytes){name, bytes, size}, 1, FUZZED_TRIANGLE_LIMIT, &error);
    if (mesh ? !isfinite(carom_mesh_measure(mesh, 1).inertia[0][0]) ||
                   carom_mesh_surface(mesh).triangle_count > FUZZED_TRIANGLE_LIMIT
             : strstr(error.message, name) != error.message)
        abort();
    carom_mesh_release(mesh);
}
