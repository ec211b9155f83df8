// The solver's working data for a block of joints, one in each lane.
//
// A joint is a list of rows, each a scalar coordinate of body a against body b. It locks some at zero, and leaves the
// others free, within limits or under a motor or a spring. The rows are made orthogonal to each other, in order, by
// Gram-Schmidt in the metric M⁻¹. That makes J M⁻¹ Jᵀ of the locked rows diagonal, so one pass solves them exactly. The
// free rows are orthogonal to those but not to each other, and are solved in turn and clamped.
#pragma once

#include "dynamics/solver/kernels/lanes.h"

enum { MAX_LOCKED = 6, MAX_FREE = 2 };

typedef struct {
    Wide3 direction; // of the impulse on b
    AngularJacobian jacobian;
    Wide value, mass;
} JointRow;

typedef struct {
    JointRow row;
    Wide projections[MAX_LOCKED]; // the Gram-Schmidt coefficient of each locked row
    Wide low, high, speed, max_impulse;
    Wide drive, lower, upper; // impulses
} FreeRow;

typedef struct {
    JointRow row;
    Wide projections[MAX_LOCKED - 1];
    Wide impulse; // on the original row, before Gram-Schmidt
} LockedRow;

typedef struct {
    ConstraintEnd a, b;
    uint32_t joints[LANES];
    Wide3 anchor_a, anchor_b; // in each body's axes
    Wide3 offset;             // from a's centre to b's, as the tick began
    Wide3 total_impulse;
    Wide angle;
    Wide size; // against which a stretch is measured
    WideQuat frame_a, frame_b;
    Wide length, stiffness, damping;
    LockedRow locked[]; // followed by the free rows
} JointBlock;

KERNEL int locked_count(ConstraintKind kind)
{
    const int counts[] = {
        [CONSTRAINT_BALL] = 3,   [CONSTRAINT_LIMITED_BALL] = 3, [CONSTRAINT_FIXED] = 6, [CONSTRAINT_HINGE] = 5,
        [CONSTRAINT_SLIDER] = 5, [CONSTRAINT_BAR] = 1,          [CONSTRAINT_SPRING] = 0};
    return counts[kind];
}

// Whether a locked row is a length, and not an angle.
KERNEL bool is_linear(ConstraintKind kind, int row)
{
    return row < (kind == CONSTRAINT_SLIDER ? 2 : 3);
}

KERNEL int free_count(ConstraintKind kind)
{
    return kind == CONSTRAINT_LIMITED_BALL
               ? 2
               : kind == CONSTRAINT_HINGE || kind == CONSTRAINT_SLIDER || kind == CONSTRAINT_SPRING;
}

KERNEL FreeRow *free_rows(JointBlock *block, ConstraintKind kind)
{
    return (FreeRow *)(block->locked + locked_count(kind));
}

#define JOINT_ROW(data, member) ((char *)(data)->joints->records.items + offsetof(Joint, member))
