// The lowest eigenvectors of a large symmetric matrix.
#pragma once

#include "soft/model/linear.h"

typedef struct {
    SymmetricMatrix matrix; // with no negative eigenvalue
    double largest;         // no eigenvalue is above it
    const Dvec3 *known;     // fields that span the eigenvectors to leave out
    uint32_t known_count;
} EigenProblem;

// Returns `count` fields of unit length, for the caller to free, and writes their eigenvalues in rising order.
Dvec3 *lowest_eigenvectors(const EigenProblem *problem, uint32_t count, double *values);
