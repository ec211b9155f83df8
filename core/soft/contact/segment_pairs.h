// Which segments of two leaves may touch, for ropes, hair and springs. Their boxes are far too loose to say.
#pragma once

#include "soft/state/sweep.h"

// Returns the bit 4 i + j, of those in `wanted`, unless a's segment i and b's segment j stay over `pad` apart. `shift`
// moves b to a's origin.
uint32_t segments_may_touch(const MovingSegments *a, const MovingSegments *b, Vec3 shift, float pad, uint32_t wanted);
