// The readers that the program lends to its simulations.
#pragma once

#include "simulation/scene/mesh_readers.h"

extern const MeshReaders mesh_readers;
