#include "server/import/mesh_readers.h"

#include "server/import/mesh_file.h"
#include "server/import/upload.h"

const MeshReaders mesh_readers = {.read_file = mesh_file_read, .read_upload = upload_read};
