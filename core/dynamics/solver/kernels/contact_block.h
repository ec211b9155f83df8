// The solver's working data for a block of manifolds, one in each lane. contacts.c has the equations and the symbols.
#pragma once

#include "dynamics/solver/kernels/lanes.h"

typedef struct {
    AngularJacobian jacobian;
    Wide mass, inverse_mass;           // the effective mass m; 0 for a point that is absent
    Wide first_separation, separation; // C when the tick began, and now
    Wide impulse;                      // λ, accumulated over this substep
    Wide twist_arm;                    // the distance from the centre of pressure
} WideContactPoint;

// Friction acts once for a manifold, at its centre of pressure.
typedef struct {
    Wide3 tangent; // the other is the normal crossed with it
    AngularJacobian jacobian[2];
    Wide mass_11, mass_12, mass_22; // K⁻¹, regularised, where K is J M⁻¹ Jᵀ of the two tangents
    Wide sliding_mass;              // 1 over a bound on K's larger eigenvalue
    Wide impulses[2];
    Wide coefficient; // μ
} ContactFriction;

typedef struct {
    AngularJacobian jacobian;
    Wide mass, impulse;
} ContactTwist;

typedef struct {
    WideSymmetric inverse_root_a, inverse_root_b;
    Wide arm;  // m: the greatest torque for each unit of normal force
    Wide mass; // a lower bound on the effective moment of inertia
    Wide3 impulse;
} ContactRolling;

typedef struct {
    ConstraintEnd a, b;
    Wide3 normal;
    Wide push_speed;    // m/s: the fastest that overlap is undone
    Wide total_impulse; // along the normal, summed over the tick
    ContactFriction friction;
    uint32_t manifolds[LANES]; // offsets, in floats
    WideContactPoint points[]; // followed by as much of ContactExtras as the kind needs
} ContactBlock;

typedef struct {
    ContactTwist twist;     // with two points or more
    ContactRolling rolling; // these four from CONSTRAINT_COMPLIANT on
    Wide3 surface_velocity;
    Wide stiffness, damping;
    Wide restitution;                   // these two with CONSTRAINT_TRACKED
    Wide rebounds[MAX_MANIFOLD_POINTS]; // m/s: how fast a point must part in the impact solve, or 0
} ContactExtras;

KERNEL int points_of(ConstraintKind kind)
{
    return kind == CONSTRAINT_ONE_POINT ? 1 : kind == CONSTRAINT_TWO_POINTS ? 2 : MAX_MANIFOLD_POINTS;
}

KERNEL ContactExtras *extras_of(ContactBlock *block, ConstraintKind kind)
{
    return (ContactExtras *)(block->points + points_of(kind));
}

KERNEL int impulse_count(ConstraintKind kind)
{
    return points_of(kind) + 2 + (kind != CONSTRAINT_ONE_POINT) + 3 * (kind >= CONSTRAINT_COMPLIANT);
}

// Numbers all of a block's impulses, those along the normal first.
KERNEL Wide *impulse_at(ContactBlock *block, ConstraintKind kind, int index)
{
    if (index < points_of(kind) + 2)
        return index < points_of(kind) ? &block->points[index].impulse
                                       : &block->friction.impulses[index - points_of(kind)];
    ContactExtras *extras = extras_of(block, kind);
    Wide *others[] = {&extras->twist.impulse, &extras->rolling.impulse.x, &extras->rolling.impulse.y,
                      &extras->rolling.impulse.z};
    return others[index - points_of(kind) - 2];
}

#define MANIFOLD_ROW(data, member) ((char *)(data)->manifolds + offsetof(Manifold, member))
