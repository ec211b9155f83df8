// The place on a point, edge or face that comes nearest to a shape, from the shape's distance field alone (after
// Macklin et al. 2020). All is in the shape's centred frame.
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

// Returns whether the nearest place is within the feature, and not on its border.
bool nearest_surface_point(const FeatureProbe *part, SurfacePointProbe *nearest);

// For a face and a convex shape: the corners of the shape's near side that stand over the face, which are the only
// places where its middle can be touched. Returns how many there are.
uint32_t corners_over_face(const FeatureProbe *part, SurfacePointProbe surface_points[MAX_FACE_CORNERS]);
