// The working data of a block of contacts, laid out so that one with fewer points is a prefix.
#pragma once

#include "dynamics/solver/kernels/lanes.h"

typedef struct {
    spin_terms terms;
    wide mass; // 0 for a point that is absent
    wide first_separation, separation;
    wide impulse;
    wide twist_arm;
} wide_contact_point;

// Friction acts once for a manifold, at its centre of pressure.
typedef struct {
    wide3 tangent; // the other is the normal crossed with it
    spin_terms terms[2];
    wide mass_11, mass_12, mass_22;
    wide sliding_mass;
    wide impulses[2];
    wide coefficient;
} contact_friction;

typedef struct {
    spin_terms terms;
    wide mass, impulse;
} contact_twist;

typedef struct {
    wide_symmetric response_a, response_b;
    wide arm, mass;
    wide3 impulse;
} contact_rolling;

typedef struct {
    constraint_end a, b;
    wide3 normal;
    wide push_speed;
    wide total_impulse;
    contact_friction friction;
    uint32_t manifolds[LANES];
    wide_contact_point points[]; // followed by contact_extras
} contact_block;

typedef struct {
    contact_twist twist;     // with two points or more
    contact_rolling rolling; // these three with LINK_YIELDING
    wide stiffness, damping;
} contact_extras;

KERNEL int points_of(constraint_kind kind)
{
    return kind == CONSTRAINT_ONE_POINT ? 1 : kind == CONSTRAINT_TWO_POINTS ? 2 : MAX_MANIFOLD_POINTS;
}

KERNEL contact_extras *extras_of(contact_block *block, constraint_kind kind)
{
    return (contact_extras *)(block->points + points_of(kind));
}

#define MANIFOLD_ROW(data, member) ((char *)(data)->manifolds + offsetof(manifold, member))
