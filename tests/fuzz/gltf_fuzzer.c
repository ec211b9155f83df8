// Reads the input as glTF or GLB. No seed has Draco data: that library takes no limit on memory, so it is tested in the
// sandbox where it runs, by tests/e2e/model_upload.test.mjs.
#include "mesh_file_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    check_mesh_file("a.gltf", bytes, size);
    return 0;
}
