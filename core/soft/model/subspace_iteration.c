// Subspace iteration with Chebyshev filters (Zhou, Saad, Tiago and Chelikowsky 2006). Working on a whole block finds
// every copy of a repeated eigenvalue, of which a symmetric solid has many.
#include "soft/model/subspace_iteration.h"

#include <string.h>

#include "base/memory.h"
#include "math/eigen.h"
#include "soft/model/tuning.h"

typedef struct {
    const EigenProblem *problem;
    uint32_t size, width;
    Dvec3 *known, *basis; // the basis follows the known vectors in one block
    Dvec3 *spare;         // as large as the basis, and at least two fields
    double *reduced, *rotation, *values;
} Subspace;

static Dvec3 *field_at(const Subspace *subspace, Dvec3 *block, uint32_t index)
{
    assert(index <= subspace->problem->known_count + subspace->width);
    return block + (size_t)index * subspace->size;
}

// Modified Gram-Schmidt, against the known vectors too.
static void orthonormalise(Subspace *subspace)
{
    for (uint32_t i = 0; i < subspace->problem->known_count + subspace->width; i++) {
        Dvec3 *vector = field_at(subspace, subspace->known, i);
        for (uint32_t j = 0; j < i; j++) {
            const Dvec3 *earlier = field_at(subspace, subspace->known, j);
            field_add_scaled(vector, earlier, -field_dot(vector, earlier, subspace->size), subspace->size);
        }
        double factor = 1 / sqrt(field_dot(vector, vector, subspace->size));
        for (uint32_t k = 0; k < subspace->size; k++)
            vector[k] = dvec3_scale(vector[k], factor);
    }
}

// Multiplies the vector by a Chebyshev polynomial of the matrix. That is at most 1 on the eigenvalues from `cut` up,
// and grows fast below them.
static void filter(Subspace *subspace, Dvec3 *vector, double cut)
{
    const SymmetricMatrix *matrix = &subspace->problem->matrix;
    double largest = subspace->problem->largest, middle = (largest + cut) / 2, half = (largest - cut) / 2;
    uint32_t degree = (uint32_t)clampd(FILTER_STRENGTH * sqrt(largest / cut), 2, MAX_FILTER_DEGREE);
    Dvec3 *older = subspace->spare, *product = field_at(subspace, subspace->spare, 1);
    memset(older, 0, subspace->size * sizeof *older);
    for (uint32_t order = 0; order < degree; order++) {
        matrix->apply(matrix->context, vector, product);
        double factor = (order ? 2 : 1) / half;
        for (uint32_t i = 0; i < subspace->size; i++) {
            Dvec3 next = dvec3_sub(dvec3_scale(dvec3_add_scaled(product[i], vector[i], -middle), factor), older[i]);
            older[i] = vector[i];
            vector[i] = next;
        }
    }
}

// Rotates the basis into the best eigenvectors that it spans. Returns the greatest relative change of the first `count`
// eigenvalues.
static double rayleigh_ritz(Subspace *subspace, uint32_t count)
{
    assert(count <= subspace->width);
    const SymmetricMatrix *matrix = &subspace->problem->matrix;
    uint32_t width = subspace->width;
    double *reduced = subspace->reduced, change = 0;
    for (uint32_t i = 0; i < width; i++) {
        matrix->apply(matrix->context, field_at(subspace, subspace->basis, i), subspace->spare);
        for (uint32_t j = 0; j <= i; j++)
            reduced[i * width + j] = reduced[j * width + i] =
                field_dot(subspace->spare, field_at(subspace, subspace->basis, j), subspace->size);
    }
    symmetric_eigenvectors(reduced, subspace->rotation, width);
    memcpy(subspace->spare, subspace->basis, (size_t)width * subspace->size * sizeof *subspace->basis);
    memset(subspace->basis, 0, (size_t)width * subspace->size * sizeof *subspace->basis);
    for (uint32_t rank = 0; rank < width; rank++) {
        uint32_t least = 0;
        for (uint32_t i = 1; i < width; i++)
            if (reduced[i * (width + 1)] < reduced[least * (width + 1)])
                least = i;
        double value = maxd(reduced[least * (width + 1)], MIN_EIGENVALUE * subspace->problem->largest);
        if (rank < count)
            change = maxd(change, fabs(subspace->values[rank] / value - 1));
        subspace->values[rank] = value;
        reduced[least * (width + 1)] = INFINITY;
        for (uint32_t j = 0; j < width; j++)
            field_add_scaled(field_at(subspace, subspace->basis, rank), field_at(subspace, subspace->spare, j),
                             subspace->rotation[least * width + j], subspace->size);
    }
    return change;
}

Dvec3 *lowest_eigenvectors(const EigenProblem *problem, uint32_t count, double *values)
{
    assert(count > 0 && count + problem->known_count <= 3 * problem->matrix.size);
    size_t size = problem->matrix.size;
    uint32_t width = minu(count + SPARE_VECTORS + count / 8, 3 * (uint32_t)size - problem->known_count);
    Subspace subspace = {.problem = problem, .size = (uint32_t)size, .width = width};
    subspace.known = allocate(Dvec3, (problem->known_count + width) * size);
    subspace.basis = field_at(&subspace, subspace.known, problem->known_count);
    subspace.spare = allocate(Dvec3, (width + 1) * size);
    subspace.reduced = allocate(double, (2 * width + 1) * width);
    subspace.rotation = subspace.reduced + width * width;
    subspace.values = subspace.rotation + width * width;
    memcpy(subspace.known, problem->known, problem->known_count * size * sizeof *subspace.known);
    uint64_t seed = 0;
    for (size_t i = 0; i < width * size; i++)
        subspace.basis[i] = random_vector(&seed);

    double cut = problem->largest / FIRST_CUT_DIVISOR;
    for (int round = 0; round < MAX_SUBSPACE_ROUNDS; round++) {
        for (uint32_t i = 0; i < width; i++)
            filter(&subspace, field_at(&subspace, subspace.basis, i), cut);
        orthonormalise(&subspace);
        if (rayleigh_ritz(&subspace, count) < SUBSPACE_TOLERANCE)
            break;
        cut = mind(subspace.values[width - 1], MAX_CUT * problem->largest);
    }
    memcpy(values, subspace.values, count * sizeof *values);
    Dvec3 *vectors = duplicate(Dvec3, subspace.basis, count * size);
    memory_free(subspace.known);
    memory_free(subspace.spare);
    memory_free(subspace.reduced);
    return vectors;
}
