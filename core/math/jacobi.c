#include "math/jacobi.h"

#include "math/scalar.h"

enum { MAX_SWEEPS = 30 }; // convergence is quadratic, so about ten do

static void rotate_pair(double *a, double *b, size_t stride, uint32_t count, double cos, double sin)
{
    for (size_t i = 0; i < count * stride; i += stride) {
        double first = a[i];
        a[i] = cos * first - sin * b[i];
        b[i] = sin * first + cos * b[i];
    }
}

// Each rotation clears one entry a_pq. With r = (a_qq − a_pp) / (2·a_pq), the smaller such angle has the tangent
// sign(r) / (|r| + √(r² + 1)) (Golub and Van Loan, "Matrix Computations").
void jacobi_eigen(double *matrix, double *vectors, uint32_t size, double tolerance)
{
    assert(size > 0 && tolerance > 0);
    for (uint32_t i = 0; i < size * size; i++)
        vectors[i] = i % (size + 1) == 0;
    bool rotated = true;
    for (int sweep = 0; sweep < MAX_SWEEPS && rotated; sweep++) {
        rotated = false;
        for (uint32_t p = 0; p < size; p++) {
            for (uint32_t q = p + 1; q < size; q++) {
                double first = matrix[p * size + p], second = matrix[q * size + q], off = matrix[p * size + q];
                if (fabs(off) <= tolerance * sqrt(fabs(first * second)))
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
