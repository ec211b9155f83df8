// A mesh that comes as the bytes of a model file.
#pragma once

#include "protocol/schema/schema.h"

// A map from file names to bytes. Its member is the `const Value *` of that map.
extern const KeyType upload_key;

// `fit` is as in MeshUpload. Returns NULL on failure.
carom_mesh *mesh_from_upload(SchemaReader *in, const Value *files, double fit);
