// The velocity solve of one TOI event: the impulses between the colliding pair, and in whatever holds either of them.
#pragma once

#include "collision/local_manifold.h"
#include "math/four_vectors.h"

enum { MAX_IMPACT_BODIES = 16, MAX_IMPACT_POINTS = 64 };

typedef struct {
    Vec3 velocity, angular_velocity;
    Vec3 inverse_mass;
    Mat3 inverse_inertia;
} ImpactBody;

// A contact point has three rows, one in each lane of a Float4: the normal, and two of friction.
typedef struct {
    uint32_t a, b;
    Vec3x4 direction, lever_a, lever_b; // the impulse on b, and the angular impulses
    Float4 responses[3][4];             // to each row's unit impulse: of a's and b's linear and angular velocities
    Float4 normal_coupling;             // what a unit normal impulse does to the rates
    Float4 mass, inverse_mass;
    Float4 surface_speed; // of conveyors, which adds to the rates of friction
    Float4 rate_before, target, impulse;
    float friction;
} ImpactPoint;

// Fill in the bodies, add the colliding pair's manifolds, set `pair_points`, then add the rest.
typedef struct {
    ImpactBody bodies[MAX_IMPACT_BODIES];
    ImpactPoint points[MAX_IMPACT_POINTS];
    uint32_t body_count, point_count, pair_points;
} ImpactSystem;

// Leaves out the points past MAX_IMPACT_POINTS: their pairs meet in TOI events of their own, or in the next tick.
// `offset` leads from a's centre to b's.
void impact_add_manifold(ImpactSystem *system, uint32_t a, uint32_t b, Vec3 offset, const LocalManifold *manifold,
                         float friction, Vec3 surface_velocity);

// How fast the colliding pair's fastest point closes.
float impact_approach_speed(const ImpactSystem *system);

// Changes the bodies' velocities so that the pair rebounds by `restitution`, or as near as adds no energy.
void impact_solve(ImpactSystem *system, float restitution);
