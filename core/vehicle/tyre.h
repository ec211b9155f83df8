// The force of a tyre on the ground, with the spin of its wheel, over one substep.
//
// The carcass is a damped spring whose force z relaxes as the tyre rolls (the transient model of Pacejka, "Tyre and
// Vehicle Dynamics", chapter 7). For the slip velocity s, the rolling speed v and the friction limit L:
//
//   dz/dt = -k s - λ z,    λ = k v p / (L (1 + √(1 - |z| / L))),    F = z + τ dz/dt,    |F| ≤ L.
//
// At rest λ is 0, so the tyre holds without creeping. Rolling steadily it gives F = L (1 - (1 - σ)²) against the slip,
// where σ = |s| / (v p) is the slip over the peak slip p. Past the peak, L falls.
#pragma once

#include "vehicle/wheels.h"

// What is fixed for a tick.
typedef struct {
    float stiffness, damping_time; // k in N/m, τ in s
    float friction;                // with this ground
    float peak_slip, sliding_grip;
    float creep_speed;  // m/s
    float rolling_mass; // the wheel's I / r², in kg
} Tyre;

// What a substep puts to it. Torques are given as forces at the rim, and spins as speeds of the rim.
typedef struct {
    float load;          // N
    TyreVector velocity; // of the chassis over the ground after the substep, were the tyre to give no force
    TyreVector mobility; // what 1 N adds to that
    TyreVector carcass;  // z
    float rim_speed;
    float slip;         // σ, in the last substep
    float drive, brake; // N; the brake resists with up to its force
} TyreDemand;

typedef struct {
    TyreVector force, carcass;
    float rim_speed, slip;
    float holding; // N/m: what the carcass takes up of a movement that the solve did not foresee
} TyreResponse;

// L, at a slip σ.
float tyre_limit(const Tyre *tyre, float load, float slip);

// Implicit in the force and the spin.
TyreResponse solve_tyre(const Tyre *tyre, const TyreDemand *demand, float substep);

static inline float tyre_length(TyreVector vector)
{
    return sqrtf(vector.along * vector.along + vector.across * vector.across);
}
