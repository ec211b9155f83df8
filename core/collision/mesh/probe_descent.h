// Contact by point samples against a distance field. A mesh's surface points, its probes, lie in a sphere tree. The
// tree is tested against the other shape's signed distance level by level, for as long as the budget lasts. This is
// time-critical collision detection (Hubbard, 1996).
#pragma once

#include "collision/mesh/search.h"

// One shape's probes, against the other shape.
typedef struct {
    Float4 to_other[4]; // three axes and a shift: to cells of the other's grid; with no grid, to its axes
    Float4 to_own[3];   // rotates directions back to the probes' axes
    Dvec3 shift;        // to the other's centred frame
    const MeshModel *model;
    const carom_shape *other;
    const DistanceGrid *grid; // the other's; NULL to query the shape itself
    Mat3 orientation;         // to the world
    Vec3 origin;              // of the probes, about b's centre
    float scale, other_scale;
    float roughness; // a bound on the error of distance_grid_sample_nearest
    Vec3 center;     // of mass, in the probes' coordinates
    bool other_is_shell;
    float sense; // 1 if the other shape is a, so that its normals point from a to b; else -1
} ProbeSide;

// Sets up the probes of b, or of a, against the other shape's grid or the shape itself.
void probe_side_begin(ProbeSide *side, const ShapePair *pair, bool of_b, bool by_grid);

// Returns the normal in lanes 0 to 2 and the distance in lane 3, as a grid does. Past `limit`, the distance is a lower
// bound.
Float4 probe_side_query_shape(const ProbeSide *side, Float4 offset, float limit);

// The normal is in the probes' axes, and not of unit length. Past `limit`, the distance is a lower bound.
static inline __attribute__((always_inline)) SurfaceDistance probe_side_distance(const ProbeSide *side, Vec3 point,
                                                                                 float limit)
{
    Float4 place =
        side->to_other[3] + side->to_other[0] * point.x + side->to_other[1] * point.y + side->to_other[2] * point.z;
    Float4 sample = side->grid ? distance_grid_sample(side->grid, place) : probe_side_query_shape(side, place, limit);
    Float4 normal = side->to_own[0] * sample[0] + side->to_own[1] * sample[1] + side->to_own[2] * sample[2];
    return (SurfaceDistance){side->grid ? sample[3] * side->other_scale : sample[3], vec3_of(normal)};
}

// Descends the sphere tree, and leaves in scratch->reached the spheres within `reach` that it did not open: leaves,
// those wholly inside the other shape, those too far away for detail to matter, and those that the budget stopped at.
// Returns a lower bound on the distance of all the others.
float probe_side_descend(const ProbeSide *side, ContactSearch *search, float reach);
