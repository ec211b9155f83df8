// Two convex shapes of a shape_pair, put the way that the convex routines want them, and their answers put back.
#pragma once

#include "collision/convex/convex_pair.h"
#include "collision/shape_pair.h"

typedef struct {
    convex_pair local;
    convex cropped;
    mat3 axes;   // of the local frame, in the world
    vec3 origin; // b's centre in the local frame
    float sense; // -1 if the local pair is b against a
} solid_pair;

// Answers hold only for what lies within `reach` of b. The result points into itself, so it must not be copied.
void solid_pair_begin(solid_pair *solids, const shape_pair *pair, float reach);

static inline vec3 solid_pair_normal(const solid_pair *solids, vec3 local)
{
    return vec3_scale(mat3_apply(solids->axes, local), solids->sense);
}

static inline vec3 solid_pair_point(const solid_pair *solids, vec3 local)
{
    return mat3_apply(solids->axes, vec3_sub(local, solids->origin));
}
