// Any bytes, under each of the four extensions, give a sound mesh or an error that names the file.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/import/mesh_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const names[] = {"a.obj", "a.stl", "a.ply", "a.off"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        carom_error error;
        carom_mesh *mesh = mesh_file_parse(names[i], bytes, size, &error);
        if (mesh ? !isfinite(carom_mesh_measure(mesh, 1).inertia[0][0])
                 : strstr(error.message, names[i]) != error.message)
            abort();
        carom_mesh_release(mesh);
    }
    return 0;
}
