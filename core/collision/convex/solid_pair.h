// Two convex shapes of a shape_pair, put the way that the convex routines want them, and their answers put back.
#pragma once

#include "collision/convex/convex_pair.h"
#include "collision/shape_pair.h"

typedef struct {
    ConvexPair local;
    Convex cropped;
    Mat3 axes;   // of the local frame, in the world
    Vec3 origin; // b's centre in the local frame
    float sense; // -1 if the local pair is b against a
} SolidPair;

// Answers hold only for what lies within `reach` of b. The result points into itself, so it must not be copied.
void solid_pair_begin(SolidPair *solids, const ShapePair *pair, float reach);

static inline Vec3 solid_pair_normal(const SolidPair *solids, Vec3 local)
{
    return vec3_scale(mat3_apply(solids->axes, local), solids->sense);
}

static inline Vec3 solid_pair_point(const SolidPair *solids, Vec3 local)
{
    return mat3_apply(solids->axes, vec3_sub(local, solids->origin));
}
