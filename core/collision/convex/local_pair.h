// Converts a ShapePair of two convex shapes to the ConvexPair that the routines here take, and their results back. The
// shape of the later ConvexKind becomes a, and gives the local frame.
#pragma once

#include "collision/convex/convex_pair.h"
#include "collision/shape_pair.h"

typedef struct {
    ConvexPair local;
    Convex stand_in; // for a, if it is large
    Mat3 axes;       // of the local frame, in the world
    Vec3 origin;     // b's centre in the local frame
    float sense;     // -1 if the shapes were swapped, and else 1
} LocalPair;

// Results hold only for what is within `reach` of b. The LocalPair points into itself, so it must not be copied.
void local_pair_begin(LocalPair *local_pair, const ShapePair *pair, float reach);

static inline Vec3 local_pair_normal(const LocalPair *local_pair, Vec3 local)
{
    return vec3_scale(mat3_apply(local_pair->axes, local), local_pair->sense);
}

static inline Vec3 local_pair_point(const LocalPair *local_pair, Vec3 local)
{
    return mat3_apply(local_pair->axes, vec3_sub(local, local_pair->origin));
}
