// The velocity solve of one TOI event: the impulses between the colliding pair, and in whatever holds either of them.
#pragma once

#include "collision/local_manifold.h"

enum { MAX_IMPACT_BODIES = 16, MAX_IMPACT_ROWS = 192 };

typedef struct {
    Vec3 velocity, angular_velocity;
    Vec3 inverse_mass;
    Mat3 inverse_inertia;
} ImpactBody;

// Two friction rows follow each normal row.
typedef struct {
    uint32_t a, b;
    Vec3 direction, lever_a, lever_b; // the impulse on b, and the angular impulses
    Vec3 angular_response_a, angular_response_b;
    float mass, friction;
    float surface_speed; // of conveyors, which adds to a friction row's rate
    float rate_before, target, impulse;
} ImpactRow;

// Fill in the bodies, add the colliding pair's manifolds, set `impact_pair_rows`, then add the rest.
typedef struct {
    ImpactBody bodies[MAX_IMPACT_BODIES];
    ImpactRow rows[MAX_IMPACT_ROWS];
    uint32_t body_count, row_count, impact_pair_rows;
} ImpactSystem;

// Leaves out the rows past MAX_IMPACT_ROWS: their pairs meet in TOI events of their own, or in the next tick. `offset`
// leads from a's centre to b's.
void impact_add_manifold(ImpactSystem *system, uint32_t a, uint32_t b, Vec3 offset, const LocalManifold *manifold,
                         float friction, Vec3 surface_velocity);

// How fast the colliding pair's fastest point closes.
float impact_approach_speed(const ImpactSystem *system);

// Changes the bodies' velocities so that the pair rebounds by `restitution`, or as near as adds no energy.
void impact_solve(ImpactSystem *system, float restitution);
