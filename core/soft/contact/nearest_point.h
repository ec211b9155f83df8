// The place on a point, edge or face that comes nearest to a shape, from the shape's distance field alone (after
// Macklin et al. 2020). All is in the shape's centred frame.
#pragma once

#include "collision/dispatch/collide.h"

typedef struct {
    dvec3 position;
    double weights[3];
    dvec3 normal;
    double distance;
} surface_point_probe;

typedef struct {
    const carom_shape *shape;
    double tolerance; // of the distance
    uint32_t count;
    surface_point_probe corners[3]; // with their distances known
} feature_probe;

// The distance is infinite if it is over `limit`.
static inline void probe_shape(const carom_shape *shape, double limit, surface_point_probe *probe)
{
    surface_distance nearest;
    bool found = shape_nearest(shape, probe->position, (float)limit, &nearest);
    probe->distance = found ? nearest.distance : INFINITY;
    probe->normal = found ? widen(nearest.normal) : (dvec3){0};
}

// Returns whether the nearest place is within the feature, and not on its border.
bool nearest_surface_point(const feature_probe *part, surface_point_probe *nearest);

// For a face and a convex shape: the corners of the shape's near side that stand over the face, which are the only
// places where its middle can be touched. Returns how many there are.
uint32_t corners_over_face(const feature_probe *part, surface_point_probe surface_points[MAX_FACE_CORNERS]);
