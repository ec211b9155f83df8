// Reads glTF and GLB files.
#pragma once

#include "server/import/common/soup.h"
#include "simulation/scene/mesh_readers.h"

// A model file, and where to find the other files that it names.
typedef struct {
    NamedBytes file;
    const NamedBytes *companions;
    size_t companion_count;
    bool on_disk; // the name is a path that the operator gave, so other files may be opened
} MeshInput;

// Fills the soup, or sets its error and returns false.
bool read_gltf(const MeshInput *input, Soup *soup);
