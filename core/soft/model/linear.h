// Linear algebra on fields of vectors, with matrices that are known only by their products.
#pragma once

#include "base/random.h"
#include "math/precise.h"

typedef struct {
    uint32_t size; // of a field
    void (*apply)(void *context, const Dvec3 *field, Dvec3 *product);
    void *context;
} SymmetricMatrix;

double field_dot(const Dvec3 *a, const Dvec3 *b, uint32_t size);

// a += b·factor
void field_add_scaled(Dvec3 *a, const Dvec3 *b, double factor, uint32_t size);

typedef struct {
    SymmetricMatrix matrix;      // positive definite
    const Dmat3 *preconditioner; // a block for each vector, or NULL; a zero block holds its vector at zero
    double tolerance;            // of the residual, as a share of the right-hand side
    uint32_t max_iterations;
    Dvec3 *work; // scratch for two fields
} LinearSystem;

// Preconditioned conjugate gradients, from zero. The right-hand side is used up. Returns the iterations taken.
uint32_t conjugate_gradients(const LinearSystem *system, Dvec3 *right_side, Dvec3 *solution);

// The inertia tensor of a unit mass at an offset.
static inline Dmat3 point_inertia(Dvec3 arm)
{
    return dmat3_add(dmat3_diagonal(dvec3_splat(dvec3_length_squared(arm))), dmat3_outer(arm, dvec3_negate(arm)));
}

static inline Dvec3 random_vector(uint64_t *seed)
{
    double x = random_between(seed, -1, 1), y = random_between(seed, -1, 1);
    return (Dvec3){x, y, random_between(seed, -1, 1)};
}

// The angular velocity of points with this angular momentum, where `spread` is Σ m·r·rᵀ. The inertia is raised by a
// billionth, so that points in a line have one too.
static inline Dvec3 angular_velocity_of(Dmat3 spread, Dvec3 angular_momentum)
{
    double trace = (spread.x.x + spread.y.y + spread.z.z) * (1 + 1e-9);
    Dmat3 inertia = dmat3_add(dmat3_diagonal(dvec3_splat(trace)), dmat3_scale(spread, -1));
    return dmat3_apply(dmat3_inverse(inertia), angular_momentum);
}
