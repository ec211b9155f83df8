// The working data of a block of joints.
//
// Every joint is some coordinates that it holds at zero and some that it leaves free, within limits or under a drive.
// Each coordinate is a row. The rows are made independent of one another, in order, by Gram-Schmidt in the metric of
// the bodies' masses; solving them one by one then solves the whole joint exactly.
#pragma once

#include "dynamics/solver/kernels/lanes.h"

enum { MAX_HELD = 6, MAX_FREE = 2 };

typedef struct {
    wide3 direction; // of the impulse on b
    spin_terms terms;
    wide value, mass;
} joint_row;

typedef struct {
    joint_row row;
    wide overlaps[MAX_HELD]; // how much of each earlier held row was taken out of it
    wide low, high, speed, max_impulse;
    wide drive, lower, upper; // impulses
} free_row;

typedef struct {
    joint_row row;
    wide overlaps[MAX_HELD - 1];
    wide impulse; // on the coordinate as it was before the earlier ones were taken out
} held_row;

typedef struct {
    constraint_end a, b;
    uint32_t joints[LANES];
    wide3 anchor_a, anchor_b; // in each body's axes
    wide3 offset;             // from a's centre to b's, as the tick began
    wide3 total_impulse;
    wide angle;
    wide size; // against which a stretch is measured
    wide_quat frame_a, frame_b;
    wide length, stiffness, damping;
    held_row held[]; // followed by the free rows
} joint_block;

KERNEL int held_count(constraint_kind kind)
{
    const int counts[] = {
        [CONSTRAINT_BALL] = 3,   [CONSTRAINT_LIMITED_BALL] = 3, [CONSTRAINT_FIXED] = 6, [CONSTRAINT_HINGE] = 5,
        [CONSTRAINT_SLIDER] = 5, [CONSTRAINT_BAR] = 1,          [CONSTRAINT_SPRING] = 0};
    return counts[kind];
}

// Whether a held row is a length, and not an angle.
KERNEL bool is_linear(constraint_kind kind, int row)
{
    return row < (kind == CONSTRAINT_SLIDER ? 2 : 3);
}

KERNEL int free_count(constraint_kind kind)
{
    return kind == CONSTRAINT_LIMITED_BALL
               ? 2
               : kind == CONSTRAINT_HINGE || kind == CONSTRAINT_SLIDER || kind == CONSTRAINT_SPRING;
}

KERNEL free_row *free_rows(joint_block *block, constraint_kind kind)
{
    return (free_row *)(block->held + held_count(kind));
}

#define JOINT_ROW(data, member) ((char *)(data)->joints->records.items + offsetof(joint, member))
