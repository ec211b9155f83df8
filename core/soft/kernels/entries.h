// The entry points of one instruction set's soft kernels.
#pragma once

#include "math/wide.h"
#include "soft/kernels/kernels.h"

void PER_SET(straighten_sheet)(const SheetRecords *sheet, int way, float share);
void PER_SET(unshear_sheet)(const SheetRecords *sheet, SheetDiagonal diagonal);
float PER_SET(tighten_sheet)(const SheetRecords *sheet, SheetThread thread);
