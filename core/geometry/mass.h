// Volume integrals, and the mass properties that follow from them.
#pragma once

#include "math/precise.h"

// At density 1.
typedef struct {
    double volume;
    dvec3 center;
    dmat3 inertia; // about the centre
} mass_properties;

// The integrals of 1, x and x·xᵀ about some origin.
typedef struct {
    double amount;
    dvec3 first;
    dmat3 second;
} mass_moments;

// Adds a triangle of this area (`corner_count` 3), or its tetrahedron with the origin, of this signed volume (4).
void moments_add_simplex(mass_moments *total, const dvec3 corners[3], double amount, int corner_count);
mass_properties mass_of_moments(const mass_moments *total, dvec3 origin);

// Exact, for a closed surface that faces outwards.
mass_properties mass_of_surface(const carom_surface *surface);

mass_properties mass_placed(mass_properties mass, pose place);
mass_properties mass_combined(mass_properties a, mass_properties b);

// Finds the rotation whose axes are the eigenvectors of a symmetric matrix, and returns the eigenvalues.
dvec3 principal_axes(dmat3 symmetric, dquat *axes);
