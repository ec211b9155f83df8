// The point of a vertex, edge or face that is nearest to a shape, found by local optimisation over the shape's signed
// distance field (after Macklin et al. 2020). Everything is in the shape's centred frame.
#pragma once

#include "collision/dispatch/collide.h"

typedef struct {
    Dvec3 position;
    double weights[3];
    Dvec3 normal;
    double distance;
} SurfacePointProbe;

typedef struct {
    const carom_shape *shape;
    double tolerance; // of the distance
    uint32_t count;
    SurfacePointProbe corners[3]; // with their distances known
} FeatureProbe;

// The distance is infinite if it is over `limit`.
static inline void probe_shape(const carom_shape *shape, double limit, SurfacePointProbe *probe)
{
    SurfaceDistance nearest;
    bool found = shape_nearest(shape, probe->position, (float)limit, &nearest);
    probe->distance = found ? nearest.distance : INFINITY;
    probe->normal = found ? widen(nearest.normal) : (Dvec3){0};
}

// Returns whether the nearest point is inside the feature, and not on its border.
bool nearest_surface_point(const FeatureProbe *probe, SurfacePointProbe *nearest);

// For a face and a convex shape: finds the corners of the shape's near side that project onto the face. Only they can
// touch its interior. Returns how many there are.
uint32_t corners_over_face(const FeatureProbe *probe, SurfacePointProbe surface_points[MAX_FACE_CORNERS]);
