// The signed distance from a point to a convex shape.
#pragma once

#include "collision/convex/convex_pair.h"
#include "collision/shape_pair.h"

// Returns false if the point is farther outside than `limit`.
static inline bool convex_nearest(const Convex *convex, Dvec3 point, float limit, SurfaceDistance *nearest)
{
    // Planes and spheres have a closed form in doubles. Soft bodies call this for every particle.
    if (convex->kind == CONVEX_HALF_SPACE || convex->kind == CONVEX_POINT) {
        double distance = convex->kind == CONVEX_POINT ? dvec3_length(point) : point.y;
        Dvec3 normal = convex->kind == CONVEX_POINT && distance > 0 ? dvec3_scale(point, 1 / distance) : dvec3_axis(1);
        *nearest = (SurfaceDistance){(float)distance - convex->radius, narrow(normal)};
        return nearest->distance <= limit;
    }
    ConvexPair pair = {convex, &(Convex){.kind = CONVEX_POINT}, narrow(point), mat3_diagonal(vec3_splat(1)), NULL};
    SeparatingAxis axis = convex_axis(&pair, (Vec3){0}, limit);
    *nearest = (SurfaceDistance){axis.separation, axis.normal};
    return axis.separation <= limit;
}
