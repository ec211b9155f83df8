// The mechanisms of a tick: the groups of awake bodies that joints connect. The solver takes each as one constraint,
// and solves all its rows at once by factorising J M⁻¹ Jᵀ.
//
// The joints are listed in the postorder of a depth-first search, from a body that is tied to the world if there is
// one. A tree is solved in that order. With loops, the matrix is stored by its envelope: each row from its first entry
// that is not zero. For a ring or a ladder that too is linear in the number of joints. A group whose envelope is too
// wide, such as a net, is split into single joints, which are soft and are solved in turn like contacts.
//
// Mechanisms that are built alike share a topology, and are solved side by side in SIMD lanes. They are kept from tick
// to tick for as long as a new search would find the same.
#pragma once

#include "base/hash_table.h"
#include "dynamics/islands/islands.h"

// It has no padding, as it is hashed and compared as bytes.
typedef struct {
    JointLayout layout;
    uint32_t bodies[2]; // of a and b, among the mechanism's. Each immovable end has a body of its own.
    uint32_t
        earlier[2]; // the last end before this one on the same movable body: twice the joint plus the side, or NONE
    uint32_t first_row, first_column;
    uint8_t is_movable[2], is_gyroscopic[2];
    uint16_t may_be_redundant; // it closes a loop, perhaps with the locks of its bodies
    uint8_t child_side;        // of the body that is farther from the root
    uint8_t equations;         // its first rows: locks whose impulse has no bound
} TopologyJoint;

typedef struct {
    uint32_t first_column; // of its envelope
    uint32_t entries;      // plus a column, gives that entry's index; it may wrap round
    bool is_lock, may_be_redundant;
} TopologyRow;

typedef struct {
    uint8_t is_movable, is_gyroscopic;
    uint8_t is_leaf; // it is movable, and the parent of no joint
} TopologyBody;

typedef struct {
    uint32_t first_joint, first_row, first_body; // in the MechanismSet's arrays
    uint32_t joint_count, row_count, body_count, entry_count;
    bool is_split;
    bool has_loops;
    bool has_bounds; // some row's impulse is bounded
} Topology;

typedef struct {
    uint32_t topology, island;
    uint32_t first_body, first_joint; // in `ends` and `joints`
    uint32_t color;
    // It touches nothing, so it takes half of a substep's forces before it moves and half after (velocity Verlet). Its
    // velocities then belong to the same instant as its positions.
    bool half_kicks;
} Mechanism;

typedef struct {
    uint32_t body, edge;
    uint32_t parent_edge; // its own end of the joint to its parent
} SearchFrame;

typedef struct {
    uint32_t local; // its index among the bodies of the mechanism numbered `mechanism`
    uint32_t mechanism;
    uint32_t last_end, first_row;
    bool is_visited;
} MechanismMember;

// All that the search reads of an awake joint. It has no padding, as it is compared as bytes.
typedef struct {
    uint32_t joint, bodies[2], next_edges[2];
    JointLayout layout;
    uint32_t traits; // of its bodies: whether each is movable, gyroscopic, and has a lock
} JointOutline;

typedef struct {
    ARRAY(Mechanism) mechanisms;
    IndexArray ends;   // as in an IslandConstraint; plan_solve turns them into slots
    IndexArray bodies; // of those ends
    IndexArray joints;
    IndexArray split_joints; // knots too, which are no mechanisms
    ARRAY(JointOutline) outlines;
    bool is_whole; // the last search was finished

    ARRAY(Topology) topologies;
    ARRAY(TopologyJoint) topology_joints;
    ARRAY(TopologyRow) topology_rows;
    ARRAY(TopologyBody) topology_bodies;
    HashTable topology_table;

    ARRAY(MechanismMember) members; // by solver body
    ARRAY(SearchFrame) stack;
    IndexArray group;           // the joints of the group in hand, as the edges of their children
    Bitset listed, closes_loop; // by joint
    uint32_t attempts;
} MechanismSet;

// Also adds the mechanisms to the counts and loads of their islands, and the knots to the constraints.
void find_mechanisms(MechanismSet *set, IslandSet *island_set, const BodySet *bodies, const JointSet *joints,
                     const TickSettings *tick);
void mechanism_set_free(MechanismSet *set);
