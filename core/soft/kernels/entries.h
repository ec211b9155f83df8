// The entry points of one instruction set's soft kernels.
#pragma once

#include "math/wide.h"
#include "soft/kernels/kernels.h"

void PER_SET(straighten_sheet)(const sheet_records *sheet, int way, float share);
void PER_SET(unshear_sheet)(const sheet_records *sheet, sheet_diagonal diagonal);
float PER_SET(tighten_sheet)(const sheet_records *sheet, sheet_thread thread);
