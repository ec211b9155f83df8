// Where two shapes touch: up to four points that share a normal.
#pragma once

#include "base/array.h"
#include "math/vector.h"

enum { MAX_PATCH_POINTS = 4 };

typedef struct {
    vec3 position;    // midway between the surfaces
    float separation; // along the normal; negative where they overlap
} patch_point;

typedef struct {
    vec3 normal; // from a to b
    uint32_t count;
    patch_point points[MAX_PATCH_POINTS];
} patch;

typedef ARRAY(patch) patch_array;

// Fills the patch, whose normal is set, with the deepest of the points and those that span the most area with it.
void patch_reduce(patch *result, const patch_point *points, uint32_t count);

static inline float patch_separation(const patch *contact)
{
    float least = FLT_MAX;
    for (uint32_t i = 0; i < contact->count; i++)
        least = minf(least, contact->points[i].separation);
    return least;
}
