// The surface of a convex solid that is nearest to a point.
#pragma once

#include "collision/convex/convex_pair.h"
#include "collision/shape_pair.h"

// Returns false if the surface is farther outside than `limit`.
static inline bool convex_nearest(const Convex *solid, Dvec3 point, float limit, SurfaceDistance *nearest)
{
    // Soft bodies ask this of floors and balls for every point.
    if (solid->kind == CONVEX_HALF_SPACE || solid->kind == CONVEX_POINT) {
        double distance = solid->kind == CONVEX_POINT ? dvec3_length(point) : point.y;
        Dvec3 normal = solid->kind == CONVEX_POINT && distance > 0 ? dvec3_scale(point, 1 / distance) : dvec3_axis(1);
        *nearest = (SurfaceDistance){(float)distance - solid->radius, narrow(normal)};
        return nearest->distance <= limit;
    }
    ConvexPair pair = {solid, &(Convex){.kind = CONVEX_POINT}, narrow(point), mat3_diagonal(vec3_splat(1)), NULL};
    SeparatingAxis axis = convex_axis(&pair, (Vec3){0}, limit);
    *nearest = (SurfaceDistance){axis.separation, axis.normal};
    return axis.separation <= limit;
}
