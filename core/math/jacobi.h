// The eigenvalues and eigenvectors of a small dense symmetric matrix, by the cyclic Jacobi method.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Leaves the eigenvalues on the diagonal of `matrix`, in no order, and the unit eigenvectors in the rows of `vectors`.
// Both are size × size. It ends once every |a_pq| is at most tolerance·√|a_pp·a_qq|.
void jacobi_eigen(double *matrix, double *vectors, uint32_t size, double tolerance);
