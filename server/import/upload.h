// Reads a mesh file that a client sent, in a sandboxed child process.
#pragma once

#include "simulation/scene/mesh_readers.h"

// The argument with which the program starts itself as that child.
#define UPLOAD_READER_ARGUMENT "--read-upload"

// Blocks until the child is done, so it must not run on the loop. Returns NULL on failure.
carom_mesh *upload_read(const MeshUpload *upload, carom_error *error);

// The child's main function.
_Noreturn void upload_reader_main(void);
