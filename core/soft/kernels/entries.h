// The entry points of one instruction set's soft kernels.
#pragma once

#include "math/wide.h"
#include "soft/kernels/kernels.h"

void PER_SET(solve_cloth_bending)(const ClothRecords *cloth, int way, float share);
void PER_SET(solve_cloth_shear)(const ClothRecords *cloth, ClothDiagonal diagonal);
float PER_SET(solve_cloth_stretch)(const ClothRecords *cloth, ClothThread thread);
