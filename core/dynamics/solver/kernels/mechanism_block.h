// The solver's working data for a block of like mechanisms, one in each lane. mechanisms.c has the equations.
#pragma once

#include "dynamics/solver/kernels/lanes.h"

// The matrix of a mechanism with loops is in doubles: at a mass ratio of r, a pivot is what is left of its row after
// all but 1/r has cancelled.
typedef double WideDouble __attribute__((vector_size(8 * LANES), aligned(4 * LANES)));

typedef struct {
    WideQuat rotation;
    Wide3 moved; // since the tick began
} WidePose;

typedef struct {
    uint32_t slots[LANES]; // offsets, in floats
    WideQuat to_principal;
    Wide3 principal_inverse_root, inverse_mass;
    WideSymmetric inverse_root;
    WidePose pose, predicted;
    WideMotion velocity;
    WideMotion kick;      // what the last biased solve added to `initial`
    WideMotion probed;    // the velocity that takes it to `predicted`
    WideMotion unfloored; // the velocity that the impulses would give it with no inertia added

    // See inertia_floor.h.
    WideMotion initial;                              // its velocity as the substep began
    WideMotion reference;                            // that of the added inertia
    Wide first_linear_response, first_spin_response; // σ as the substep began
    Wide linear_response, spin_response;             // σ: its own inertia over that with the floor
    Wide twisting_response;                          // 1 / √(I₁ I₂), for its two least moments of inertia
    Wide linear_wagging, spin_wagging;               // ω²h² from its joints' tension
} MechanismBody;

typedef struct {
    uint32_t records[LANES]; // offsets, in floats
    Wide3 anchors[2];        // in each body's axes
    WideQuat frames[2];
    Wide3 offset; // from a's centre to b's, as the tick began
    Wide size, angle;
    Wide ratio;
    union {
        WideQuat target;  // of a ball
        Wide3 pulleys[2]; // from each body's centre, as the tick began
    };
    Wide tension, torsion;          // N and N·m: what the floor of inertia is set for
    Wide levers[2];                 // |r| / I, for each body's arm r and its moment of inertia across that
    Wide inverse_span;              // 1 over the length of a distance joint
    Wide3 impulse, angular_impulse; // on a, in this tick
    bool has_changed;               // the softness of one of its rows has, since it was factored
} MechanismJoint;

typedef struct {
    // From the record.
    Wide low, high, speed, stiffness, damping, max_force;
    Wide blur;             // see matrix.c
    Wide allowance, spent; // the impulse that it may give in a tick, and has given

    // From the pose.
    Wide value;
    Wide3 direction; // of its force or torque on a
    WideMotion jacobians[2];
    Wide inverse_mass; // its entry of J M⁻¹ Jᵀ, with no floor; 0 if the bodies' locks fix it already

    // What the solve in hand asks of it.
    Wide low_rate, high_rate, curvature, compliance, rest_impulse, least, most;
    Wide rate, step;
    Wide floor, ceiling; // the bounds of its impulse at the limit that is nearer
    Wide softness;       // what the factorisation added to its diagonal, or INACTIVE
    WideMask is_active;
} MechanismRow;

#define INACTIVE (-1.0f)

typedef struct {
    WideDouble inverse_pivot; // 0 in an inactive row
    WideDouble unknown, first_solution;
} MatrixRow;

// A linear part and then an angular one.
typedef struct {
    Wide at[6];
} Six;

// For a mechanism with no loops: see tree.c.
typedef struct {
    Six unknown, inverse_pivots;
    Wide lower[15]; // L, below its diagonal
    bool has_changed;
} TreeBody;

typedef struct {
    bool is_used;                       // in some lane
    Wide pivot, inverse_pivot, unknown; // the pivot is 1 in an inactive lane, and its inverse 0
    Six of_child, of_parent;
    Wide lower[MAX_JOINT_ROWS - 1];
} TreeRow;

typedef struct {
    Wide first_share;                       // of a substep's forces, that comes before the bodies move
    uint32_t assembled_rows, factored_rows; // the matrix and its factorisation are up to date before these rows
    bool has_floors;                        // in any lane
} MechanismHeader;

// Where the parts of a block lie.
typedef struct {
    const Topology *topology;
    const TopologyJoint *topology_joints;
    const TopologyRow *topology_rows;
    const TopologyBody *topology_bodies;
    const SubstepTiming *timing;
    MechanismHeader *header;
    Wide *impulses; // λ of each row, and then for each body the six changes of velocity that its added inertia made
    MechanismBody *bodies;
    MechanismJoint *joints;
    MechanismRow *rows;
    MatrixRow *matrix_rows;
    WideDouble *matrix, *factor;
    TreeBody *tree_bodies; // these two in place of those three, if it has no loops
    TreeRow *tree_rows;
} MechanismBlock;

KERNEL uint32_t mechanism_impulse_count(const Topology *topology)
{
    return topology->row_count + (topology->is_split ? 0 : 6 * topology->body_count);
}

KERNEL size_t mechanism_bytes(const Topology *topology)
{
    return sizeof(MechanismHeader) + mechanism_impulse_count(topology) * sizeof(Wide) +
           topology->body_count * sizeof(MechanismBody) + topology->joint_count * sizeof(MechanismJoint) +
           topology->row_count * sizeof(MechanismRow) +
           (topology->has_loops
                ? topology->row_count * sizeof(MatrixRow) + (size_t)2 * topology->entry_count * sizeof(WideDouble)
                : topology->body_count * sizeof(TreeBody) + topology->row_count * sizeof(TreeRow));
}

KERNEL const Mechanism *mechanism_in_lane(const KernelData *data, uint32_t index, uint32_t lane)
{
    return &data->mechanism_set->mechanisms.items[constraint_in_lane(data, index, lane)->source];
}

KERNEL MechanismBlock mechanism_block(const KernelData *data, uint32_t index)
{
    const MechanismSet *set = data->mechanism_set;
    const Topology *topology = &set->topologies.items[mechanism_in_lane(data, index, 0)->topology];
    MechanismBlock block = {.topology = topology,
                            .topology_joints = set->topology_joints.items + topology->first_joint,
                            .topology_rows = set->topology_rows.items + topology->first_row,
                            .topology_bodies = set->topology_bodies.items + topology->first_body,
                            .timing = &data->classes[data->blocks[index].solve_class],
                            .header = (MechanismHeader *)(data->memory + data->blocks[index].memory)};
    block.impulses = (Wide *)(block.header + 1);
    block.bodies = (MechanismBody *)(block.impulses + mechanism_impulse_count(topology));
    block.joints = (MechanismJoint *)(block.bodies + topology->body_count);
    block.rows = (MechanismRow *)(block.joints + topology->joint_count);
    if (!topology->has_loops) {
        block.tree_bodies = (TreeBody *)(block.rows + topology->row_count);
        block.tree_rows = (TreeRow *)(block.tree_bodies + topology->body_count);
        return block;
    }
    block.matrix_rows = (MatrixRow *)(block.rows + topology->row_count);
    block.matrix = (WideDouble *)(block.matrix_rows + topology->row_count);
    block.factor = block.matrix + topology->entry_count;
    return block;
}

KERNEL bool any(WideMask mask)
{
    return wide_mask_bits(mask) != 0;
}

#define joints_each(joint, block)                                                                                      \
    for (const TopologyJoint *joint = (block)->topology_joints;                                                        \
         (joint) < (block)->topology_joints + (block)->topology->joint_count; (joint)++)

KERNEL MechanismJoint *data_of(const MechanismBlock *block, const TopologyJoint *joint)
{
    return &block->joints[joint - block->topology_joints];
}

KERNEL Wide softness_of(const MechanismBlock *block, RowRole role, const MechanismRow *row)
{
    if (block->topology->is_split)
        return row->inverse_mass * block->timing->joints.compliance;
    return row->inverse_mass *
           (role == ROLE_LIMIT && block->topology->has_loops ? LOOP_LIMIT_COMPLIANCE : TREE_COMPLIANCE);
}

// In tree.c and matrix.c. Each brings the factorisation up to date, and replaces each row's `step`, a rate to be made
// up, with the change of its impulse that does so. With `unloads_loops`, it also removes the impulses by which
// redundant rows only strain against each other.
void PER_SET(solve_tree)(const MechanismBlock *block);
void PER_SET(solve_matrix)(const MechanismBlock *block, bool unloads_loops);

// joint_coordinates.c has these. The first fills in the rows' values and Jacobians for the bodies' poses. The second
// gives each row's `step` the value that it would have at their predicted poses.
void PER_SET(linearize_joints)(const MechanismBlock *block);
void PER_SET(predict_joints)(const MechanismBlock *block);
