// Continuous tests of a point against a triangle and of an edge against an edge, as every vertex moves in a straight
// line.
#pragma once

#include "geometry/triangle.h"

// The points are [point, corner, corner, corner], or [a's start, a's end, b's start, b's end].
typedef struct {
    Dvec3 start[4], end[4];
} MovingPoints;

typedef struct {
    double time;       // from 0 to 1, and never after the true contact
    double weights[4]; // Σ weight·point is the gap between the two closest points, from the second feature to the first
    Dvec3 normal;      // unit, from the second feature towards the side that the first comes from; zero if unknown
} FeatureImpact;

// Returns whether the two come within `thickness`, which may be zero. There are no false negatives: a graze within
// rounding error counts as a hit. Two that start within `thickness` hit at time 0.
bool point_face_impact(const MovingPoints *motion, double thickness, FeatureImpact *impact);
bool edge_edge_impact(const MovingPoints *motion, double thickness, FeatureImpact *impact);
