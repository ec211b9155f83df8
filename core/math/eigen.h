// Eigenvalues and eigenvectors of dense symmetric matrices, by Jacobi's method.
#pragma once

#include "math/precise.h"

// For a 3 × 3 matrix, such as an inertia tensor. Returns the eigenvalues, and sets the rotation whose axes are the
// eigenvectors.
Dvec3 principal_axes(Dmat3 symmetric, Dquat *axes);

// For a matrix of any size, stored by rows. Leaves the eigenvalues on its diagonal, in no set order, and writes the
// eigenvectors to the rows of `vectors`.
void symmetric_eigenvectors(double *matrix, double *vectors, uint32_t size);
