// The working data of a block of contacts, laid out so that one with fewer points is a prefix.
#pragma once

#include "dynamics/solver/kernels/lanes.h"

typedef struct {
    AngularJacobian jacobian;
    Wide mass; // 0 for a point that is absent
    Wide first_separation, separation;
    Wide impulse;
    Wide twist_arm;
} WideContactPoint;

// Friction acts once for a manifold, at its centre of pressure.
typedef struct {
    Wide3 tangent; // the other is the normal crossed with it
    AngularJacobian jacobian[2];
    Wide mass_11, mass_12, mass_22;
    Wide sliding_mass;
    Wide impulses[2];
    Wide coefficient;
} ContactFriction;

typedef struct {
    AngularJacobian jacobian;
    Wide mass, impulse;
} ContactTwist;

typedef struct {
    WideSymmetric response_a, response_b;
    Wide arm, mass;
    Wide3 impulse;
} ContactRolling;

typedef struct {
    ConstraintEnd a, b;
    Wide3 normal;
    Wide push_speed;
    Wide total_impulse;
    ContactFriction friction;
    uint32_t manifolds[LANES];
    WideContactPoint points[]; // followed by contact_extras
} ContactBlock;

typedef struct {
    ContactTwist twist;     // with two points or more
    ContactRolling rolling; // these three with LINK_YIELDING
    Wide stiffness, damping;
} ContactExtras;

KERNEL int points_of(ConstraintKind kind)
{
    return kind == CONSTRAINT_ONE_POINT ? 1 : kind == CONSTRAINT_TWO_POINTS ? 2 : MAX_MANIFOLD_POINTS;
}

KERNEL ContactExtras *extras_of(ContactBlock *block, ConstraintKind kind)
{
    return (ContactExtras *)(block->points + points_of(kind));
}

#define MANIFOLD_ROW(data, member) ((char *)(data)->manifolds + offsetof(Manifold, member))
