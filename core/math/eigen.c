// Jacobi's method (Golub and Van Loan, "Matrix Computations") applies plane rotations to a symmetric matrix A. Each
// zeroes one off-diagonal entry a_pq, with tan 2θ = 2 a_pq / (a_qq - a_pp), and their product tends to the
// eigenvectors.
#include "math/eigen.h"

#include <stddef.h>

// Convergence is quadratic, so neither limit is reached in practice.
enum { MAX_ROTATIONS_3 = 40, MAX_SWEEPS = 30 };

// An off-diagonal entry of a 3 × 3 matrix is zero under this share of the diagonal's sum.
static const double TOLERANCE_3 = 1e-13;

// An entry a_pq of a larger matrix is zero under this share of √|a_pp a_qq|.
static const double TOLERANCE = 1e-7;

// The pivot is the largest entry. The rotations are gathered in a quaternion, which keeps the axes orthonormal.
Dvec3 principal_axes(Dmat3 symmetric, Dquat *axes)
{
    *axes = dquat_identity();
    Dmat3 rotated = symmetric;
    double negligible = TOLERANCE_3 * (fabs(symmetric.x.x) + fabs(symmetric.y.y) + fabs(symmetric.z.z));
    for (int step = 0; step < MAX_ROTATIONS_3; step++) {
        Dvec3 off = {rotated.y.z, rotated.z.x, rotated.x.y}, diagonal = {rotated.x.x, rotated.y.y, rotated.z.z};
        int axis = dvec3_largest_axis(dvec3_abs(off));
        if (fabs(dvec3_at(off, axis)) <= negligible)
            break;
        double difference = dvec3_at(diagonal, (axis + 1) % 3) - dvec3_at(diagonal, (axis + 2) % 3);
        double angle = arc_tangent(2 * dvec3_at(off, axis) * (difference < 0 ? -1 : 1), fabs(difference)) / 2;
        Dvec3 half = dvec3_scale(dvec3_axis(axis), sine(angle / 2));
        *axes = dquat_unit(dquat_multiply(*axes, (Dquat){half.x, half.y, half.z, cosine(angle / 2)}));
        Dmat3 basis = dmat3_from_rotation(*axes);
        rotated = dmat3_multiply(dmat3_multiply(dmat3_transpose(basis), symmetric), basis);
    }
    return (Dvec3){rotated.x.x, rotated.y.y, rotated.z.z};
}

static void rotate_pair(double *a, double *b, size_t stride, uint32_t count, double cos, double sin)
{
    for (size_t i = 0; i < count * stride; i += stride) {
        double first = a[i];
        a[i] = cos * first - sin * b[i];
        b[i] = sin * first + cos * b[i];
    }
}

// The pivots are taken in turn, row by row.
void symmetric_eigenvectors(double *matrix, double *vectors, uint32_t size)
{
    assert(matrix != vectors);
    for (uint32_t i = 0; i < size * size; i++)
        vectors[i] = i % (size + 1) == 0;
    bool rotated = true;
    for (int sweep = 0; sweep < MAX_SWEEPS && rotated; sweep++) {
        rotated = false;
        for (uint32_t p = 0; p < size; p++) {
            for (uint32_t q = p + 1; q < size; q++) {
                double first = matrix[p * size + p], second = matrix[q * size + q], off = matrix[p * size + q];
                if (fabs(off) <= TOLERANCE * sqrt(fabs(first * second)))
                    continue;
                double ratio = (second - first) / (2 * off);
                double tan = (ratio < 0 ? -1 : 1) / (fabs(ratio) + sqrt(ratio * ratio + 1));
                double cos = 1 / sqrt(tan * tan + 1);
                rotate_pair(matrix + p * size, matrix + q * size, 1, size, cos, cos * tan);
                rotate_pair(matrix + p, matrix + q, size, size, cos, cos * tan);
                rotate_pair(vectors + p * size, vectors + q * size, 1, size, cos, cos * tan);
                rotated = true;
            }
        }
    }
}
