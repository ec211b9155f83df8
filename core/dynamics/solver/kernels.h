// The interface between the solver and its SIMD kernels, and the memory that they share.
//
// The kernels do not store the angular velocity w, but the "spin" s = I^½ w, where I is the inertia tensor in world
// axes. A constraint with the angular Jacobian j then needs only one vector, j' = I^-½ j: it adds j'·s to the
// constraint's rate, an impulse λ changes s by λ j', and it adds |j'|² to the inverse effective mass. Also |s|² is
// twice the rotational energy, however the body turns.
#pragma once

#include "collision/contacts/contacts.h"
#include "dynamics/islands/islands.h"
#include "dynamics/joints/joints.h"

enum { MAX_LANES = 16, ROW_FLOATS = 8 };

// A velocity, or a change or integral of one.
typedef struct {
    _Alignas(32) Vec3 linear;
    Vec3 spin;
    float unused[2];
} MotionRow;

// I^-½, a symmetric matrix, which turns a spin into an angular velocity. For a kinematic proxy it is the identity.
typedef struct {
    _Alignas(32) float xx;
    float yy, zz, xy, yz, zx;
    float can_rotate; // 1, or 0 if impulses must not turn it
    float unused;
} InertiaRow;

typedef struct {
    _Alignas(32) Quat rotation;
    Vec3 inverse_mass;
    float unused;
} PlacementRow;

typedef struct {
    _Alignas(32) Quat principal_rotation;
    Vec3 inverse_root_inertia;
    float unused;
} PrincipalRow;

_Static_assert(sizeof(MotionRow) + sizeof(InertiaRow) + sizeof(PlacementRow) + sizeof(PrincipalRow) == 128 &&
                   sizeof(Manifold) == 192 && sizeof(Joint) == 192,
               "the kernels read rows of eight floats");

// The bodies of a solve, by slot.
typedef struct {
    MotionRow *velocities;
    MotionRow *moves;    // since the tick began
    MotionRow *gains;    // what forces add to the velocity in a substep
    MotionRow *decays;   // what damping leaves of it
    MotionRow *unforced; // the velocity as it would be had no constraint acted in this substep
    InertiaRow *inverse_root_inertias;
    PlacementRow *placements;
    PrincipalRow *principals; // of gyroscopic bodies
} BodyRows;

// A constraint between two slots. An immovable body's slot is read and never written.
typedef struct {
    uint32_t a, b;
    uint32_t source; // the manifold or the joint
} PlannedConstraint;

// One constraint for each SIMD lane, or fewer. They are of one kind and one substep class, and share no movable body.
typedef struct {
    uint32_t first; // of the planned constraints
    uint8_t count, kind, substep_class;
    size_t memory; // where its working data starts
} ConstraintBlock;

// A soft constraint (Catto, "Soft Constraints", GDC 2011) is a spring and damper, integrated implicitly. For the
// natural frequency ω, the damping ratio ζ and the substep h, let a = ωh (2ζ + ωh). Then
//
//   bias_rate = ω / (2ζ + ωh),   mass_scale = a / (1 + a),   impulse_scale = 1 / (1 + a).
//
// A constraint with the position error C, the rate Ċ, the effective mass m and the impulse λ so far gets
//
//   Δλ = -mass_scale m (Ċ + bias_rate C) - impulse_scale λ.
//
// Its stiffness is m ω², so a load of mass M sinks into it by M g / (m ω²).
typedef struct {
    float bias_rate; // 1/s
    float mass_scale, impulse_scale;
} Softness;

// What the islands of one substep class share.
typedef struct {
    float substep, inverse_substep;
    Softness contacts, joints;
} SubstepTiming;

typedef struct {
    BodyRows rows;
    const PlannedConstraint *constraints;
    const ConstraintBlock *blocks;
    char *memory;
    float *loads;        // by planned joint, in 1/s²: the acceleration that it resists, angular or over its size
    uint32_t first_sink; // a slot for each block, which takes what it writes to immovable bodies
    SubstepTiming substep_classes[SUBSTEP_CLASSES];
    Manifold *manifolds;
    const BodySet *bodies;
    JointSet *joints;
} KernelData;

typedef enum {
    PASS_PREPARE,
    PASS_WARM_START, // applies the impulses that the constraints ended the last substep with
    PASS_BIASED,     // solves softly, to undo errors of position as well
    PASS_RELAX,      // once bodies have moved, solves rigidly and with friction, which takes the push back out
    PASS_SETTLE,     // the same, where another such pass is to follow
    PASS_STORE,
    PASSES,
} SolverPass;

// Each takes a range of blocks or slots; ranges of slots start and end at multiples of MAX_LANES.
typedef struct {
    const char *name;
    uint32_t lanes;
    size_t (*block_size)(ConstraintKind kind);
    void (*run_constraints)(const KernelData *data, SolverPass pass, uint32_t begin, uint32_t end);
    void (*integrate_velocities)(const BodyRows *rows, bool repeat_impulses, uint32_t begin, uint32_t end);
    void (*integrate_positions)(const BodyRows *rows, float substep, bool gyroscopic, uint32_t begin, uint32_t end);
    // Takes the last tick's travel off the motion bounds of 64 contacts. Returns a bit for each whose bound will not
    // last through the next tick.
    uint64_t (*use_motion_bound)(Contact *pairs, const BodyTravel *travels);
} KernelSet;

// NULL picks the widest that this machine runs. Returns NULL if it does not run the one named.
const KernelSet *kernels_named(const char *name);
