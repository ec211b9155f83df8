// Reads the input as OBJ, STL, PLY and OFF.
#include "mesh_file_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const names[] = {"a.obj", "a.stl", "a.ply", "a.off"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        check_mesh_file(names[i], bytes, size);
    return 0;
}
