// Subspace iteration with Chebyshev filters (Zhou, Saad, Tiago and Chelikowsky 2006). Working on a whole block finds
// every copy of a repeated eigenvalue, of which a symmetric solid has many.
#include "soft/model/eigen.h"

#include <string.h>

#include "base/memory.h"

enum { SPARE_VECTORS = 8, MOST_ROUNDS = 16, MOST_SWEEPS = 30, HIGHEST_DEGREE = 400 };
static const double settled = 1e-3; // the change in every eigenvalue over a round

typedef struct {
    const EigenProblem *problem;
    uint32_t size, width;
    Dvec3 *known, *basis; // the basis follows the known vectors in one block
    Dvec3 *spare;         // as large as the basis, and at least two fields
    double *reduced, *turns, *values;
} Subspace;

static Dvec3 *field_at(const Subspace *space, Dvec3 *block, uint32_t index)
{
    return block + (size_t)index * space->size;
}

static void orthonormalise(Subspace *space)
{
    for (uint32_t i = 0; i < space->problem->known_count + space->width; i++) {
        Dvec3 *vector = field_at(space, space->known, i);
        for (uint32_t j = 0; j < i; j++) {
            const Dvec3 *earlier = field_at(space, space->known, j);
            field_add_scaled(vector, earlier, -field_dot(vector, earlier, space->size), space->size);
        }
        double factor = 1 / sqrt(field_dot(vector, vector, space->size));
        for (uint32_t k = 0; k < space->size; k++)
            vector[k] = dvec3_scale(vector[k], factor);
    }
}

// Damps what lies above `cut` by about a hundred against what lies far below it.
static void filter(Subspace *space, Dvec3 *vector, double cut)
{
    const SymmetricMatrix *matrix = &space->problem->matrix;
    double largest = space->problem->largest, middle = (largest + cut) / 2, half = (largest - cut) / 2;
    uint32_t degree = (uint32_t)clampd(3 * sqrt(largest / cut), 2, HIGHEST_DEGREE);
    Dvec3 *older = space->spare, *product = field_at(space, space->spare, 1);
    memset(older, 0, space->size * sizeof *older);
    for (uint32_t order = 0; order < degree; order++) {
        matrix->apply(matrix->context, vector, product);
        double factor = (order ? 2 : 1) / half;
        for (uint32_t i = 0; i < space->size; i++) {
            Dvec3 next = dvec3_sub(dvec3_scale(dvec3_add_scaled(product[i], vector[i], -middle), factor), older[i]);
            older[i] = vector[i];
            vector[i] = next;
        }
    }
}

static void rotate_pair(double *a, double *b, size_t stride, uint32_t count, double cos, double sin)
{
    for (size_t i = 0; i < count * stride; i += stride) {
        double first = a[i];
        a[i] = cos * first - sin * b[i];
        b[i] = sin * first + cos * b[i];
    }
}

// Jacobi's method: leaves the eigenvalues on the diagonal, and the eigenvectors in the rows of `turns`.
static void diagonalise(double *matrix, double *turns, uint32_t size)
{
    for (uint32_t i = 0; i < size * size; i++)
        turns[i] = i % (size + 1) == 0;
    bool turned = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && turned; sweep++) {
        turned = false;
        for (uint32_t p = 0; p < size; p++) {
            for (uint32_t q = p + 1; q < size; q++) {
                double first = matrix[p * size + p], second = matrix[q * size + q], off = matrix[p * size + q];
                if (fabs(off) <= 1e-7 * sqrt(fabs(first * second)))
                    continue;
                double ratio = (second - first) / (2 * off);
                double tan = (ratio < 0 ? -1 : 1) / (fabs(ratio) + sqrt(ratio * ratio + 1));
                double cos = 1 / sqrt(tan * tan + 1);
                rotate_pair(matrix + p * size, matrix + q * size, 1, size, cos, cos * tan);
                rotate_pair(matrix + p, matrix + q, size, size, cos, cos * tan);
                rotate_pair(turns + p * size, turns + q * size, 1, size, cos, cos * tan);
                turned = true;
            }
        }
    }
}

// Turns the basis into the best eigenvectors that it spans, and returns how much the first `count` values changed.
static double rayleigh_ritz(Subspace *space, uint32_t count)
{
    const SymmetricMatrix *matrix = &space->problem->matrix;
    uint32_t width = space->width;
    double *reduced = space->reduced, change = 0;
    for (uint32_t i = 0; i < width; i++) {
        matrix->apply(matrix->context, field_at(space, space->basis, i), space->spare);
        for (uint32_t j = 0; j <= i; j++)
            reduced[i * width + j] = reduced[j * width + i] =
                field_dot(space->spare, field_at(space, space->basis, j), space->size);
    }
    diagonalise(reduced, space->turns, width);
    memcpy(space->spare, space->basis, (size_t)width * space->size * sizeof *space->basis);
    memset(space->basis, 0, (size_t)width * space->size * sizeof *space->basis);
    for (uint32_t rank = 0; rank < width; rank++) {
        uint32_t least = 0;
        for (uint32_t i = 1; i < width; i++)
            if (reduced[i * (width + 1)] < reduced[least * (width + 1)])
                least = i;
        double value = maxd(reduced[least * (width + 1)], 1e-12 * space->problem->largest);
        if (rank < count)
            change = maxd(change, fabs(space->values[rank] / value - 1));
        space->values[rank] = value;
        reduced[least * (width + 1)] = INFINITY;
        for (uint32_t j = 0; j < width; j++)
            field_add_scaled(field_at(space, space->basis, rank), field_at(space, space->spare, j),
                             space->turns[least * width + j], space->size);
    }
    return change;
}

Dvec3 *lowest_eigenvectors(const EigenProblem *problem, uint32_t count, double *values)
{
    size_t size = problem->matrix.size;
    uint32_t width = minu(count + SPARE_VECTORS + count / 8, 3 * (uint32_t)size - problem->known_count);
    Subspace space = {.problem = problem, .size = (uint32_t)size, .width = width};
    space.known = allocate(Dvec3, (problem->known_count + width) * size);
    space.basis = field_at(&space, space.known, problem->known_count);
    space.spare = allocate(Dvec3, (width + 1) * size);
    space.reduced = allocate(double, (2 * width + 1) * width);
    space.turns = space.reduced + width * width;
    space.values = space.turns + width * width;
    memcpy(space.known, problem->known, problem->known_count * size * sizeof *space.known);
    uint64_t seed = 0;
    for (size_t i = 0; i < width * size; i++)
        space.basis[i] = random_vector(&seed);

    double cut = problem->largest / 20;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        for (uint32_t i = 0; i < width; i++)
            filter(&space, field_at(&space, space.basis, i), cut);
        orthonormalise(&space);
        if (rayleigh_ritz(&space, count) < settled)
            break;
        cut = mind(space.values[width - 1], 0.9 * problem->largest);
    }
    memcpy(values, space.values, count * sizeof *values);
    Dvec3 *vectors = duplicate(Dvec3, space.basis, count * size);
    memory_free(space.known);
    memory_free(space.spare);
    memory_free(space.reduced);
    return vectors;
}
