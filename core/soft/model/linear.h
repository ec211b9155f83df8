// Linear algebra on fields of vectors, with matrices that are known only by their products.
#pragma once

#include "base/random.h"
#include "math/precise.h"

typedef struct {
    uint32_t size; // of a field
    void (*apply)(void *context, const dvec3 *field, dvec3 *product);
    void *context;
} symmetric_matrix;

double field_dot(const dvec3 *a, const dvec3 *b, uint32_t size);

// a += b·factor
void field_add_scaled(dvec3 *a, const dvec3 *b, double factor, uint32_t size);

typedef struct {
    symmetric_matrix matrix;     // positive definite
    const dmat3 *preconditioner; // a block for each vector, or NULL; a zero block holds its vector at zero
    double tolerance;            // of the residual, as a share of the right-hand side
    uint32_t most_rounds;
    dvec3 *work; // room for two fields
} linear_system;

// Preconditioned conjugate gradients, from zero. The right-hand side is used up.
void conjugate_gradients(const linear_system *system, dvec3 *right_side, dvec3 *solution);

// Of a unit mass at an offset.
static inline dmat3 point_inertia(dvec3 arm)
{
    return dmat3_add(dmat3_diagonal(dvec3_splat(dvec3_length_squared(arm))), dmat3_outer(arm, dvec3_negate(arm)));
}

static inline dvec3 random_vector(uint64_t *seed)
{
    double x = random_between(seed, -1, 1), y = random_between(seed, -1, 1);
    return (dvec3){x, y, random_between(seed, -1, 1)};
}

// The angular velocity of points with this angular momentum and this Σ mass·arm·armᵀ, even if they lie in a line.
static inline dvec3 spin_of(dmat3 spread, dvec3 angular_momentum)
{
    double trace = (spread.x.x + spread.y.y + spread.z.z) * (1 + 1e-9);
    dmat3 inertia = dmat3_add(dmat3_diagonal(dvec3_splat(trace)), dmat3_scale(spread, -1));
    return dmat3_apply(dmat3_inverse(inertia), angular_momentum);
}
