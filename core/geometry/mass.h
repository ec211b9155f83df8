// Volume integrals, and the mass properties that follow from them.
#pragma once

#include "math/precise.h"

// At density 1.
typedef struct {
    double volume;
    Dvec3 center;
    Dmat3 inertia; // about the centre
} MassProperties;

// The integrals of 1, x and x·xᵀ about some origin.
typedef struct {
    double amount;
    Dvec3 first;
    Dmat3 second;
} MassMoments;

// Adds a triangle of this area (`corner_count` 3), or its tetrahedron with the origin, of this signed volume (4).
void moments_add_simplex(MassMoments *total, const Dvec3 corners[3], double amount, int corner_count);
MassProperties mass_of_moments(const MassMoments *total, Dvec3 origin);

// Exact, for a closed surface that faces outwards.
MassProperties mass_of_surface(const carom_surface *surface);

MassProperties mass_placed(MassProperties mass, Pose place);
MassProperties mass_scaled(MassProperties mass, double density);
MassProperties mass_combined(MassProperties a, MassProperties b);
