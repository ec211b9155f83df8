// The interface between the solver and its SIMD kernels, and the memory that they share.
//
// The kernels do not store the angular velocity w, but the "spin" s = I^½ w, where I is the inertia tensor in world
// axes. A constraint with the angular Jacobian j then needs only one vector, j' = I^-½ j: it adds j'·s to the
// constraint's rate, an impulse λ changes s by λ j', and it adds |j'|² to the inverse effective mass. Also |s|² is
// twice the rotational energy, however the body turns.
#pragma once

#include "collision/contacts/contacts.h"
#include "dynamics/islands/mechanisms.h"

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
                   sizeof(Manifold) % 32 == 0 && sizeof(Joint) % 32 == 0,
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

// A manifold between two slots, or a mechanism. An immovable body's slot is read and never written.
typedef struct {
    uint32_t a, b;
    uint32_t source, island;
} PlannedConstraint;

// One constraint for each SIMD lane, or fewer. They are of one kind, topology and batch, and share no movable body.
typedef struct {
    uint32_t first; // of the planned constraints
    uint8_t count, kind, solve_class;
    uint32_t history; // where its impulses' ImpulseHistory starts, in a class that iterates
    size_t memory;    // where its working data starts, in that of its batch
} ConstraintBlock;

// A soft constraint (Catto, "Soft Constraints", GDC 2011) is a spring and damper, integrated implicitly. For the
// natural frequency ω, the damping ratio ζ and the substep h, let
//
//   bias_rate = ω / (2ζ + ωh),   a = ωh (2ζ + ωh).
//
// A constraint with the position error C, the rate Ċ, the effective mass m and
// the impulse λ so far gets
//
//   Δλ = -mass_scale m (Ċ + bias_rate C) - impulse_scale λ,   mass_scale = a / (1 + a),   impulse_scale = 1 / (1 + a).
//
// Its stiffness is m ω², so a load of mass M sinks into it by M g / (m ω²).
typedef struct {
    float bias_rate; // 1/s
    float mass_scale, impulse_scale;
    float compliance; // 1 / a
} Softness;

// What the islands of one class share.
typedef struct {
    float substep, inverse_substep;
    Softness contacts, joints;
} SubstepTiming;

typedef struct {
    BodyRows rows;
    const PlannedConstraint *constraints;
    const ConstraintBlock *blocks;
    char *memory;
    bool is_cached; // the memory is little enough to stay in a near cache
    float *histories;
    float *residuals;    // (m/s)², for each lane of each block: how far from solved the last pass found it
    uint32_t first_sink; // a slot for each block, which takes what it writes to immovable bodies
    SubstepTiming classes[SOLVE_CLASSES];
    Manifold *manifolds;
    const BodySet *bodies;
    JointSet *joints;
    const MechanismSet *mechanism_set;
    const Island *islands;
    const float *restitutions; // by manifold, for the tracked ones
    float duration, bounce_threshold;
} KernelData;

typedef enum {
    PASS_PREPARE,
    PASS_WARM_START, // applies the impulses that the constraints ended the last substep with
    PASS_BIASED,     // solves for the velocities that move the bodies to where the constraints hold
    PASS_RELAX,      // once they have moved, solves for the velocities alone, with friction
    PASS_STORE,
    PASS_WITHDRAW,     // takes a tracked contact out of the warm start that needs no pass
    PASS_RELOAD,       // prepares a tracked contact again, in the middle of a tick
    PASS_FIND_IMPACTS, // marks the contacts that are about to land hard or bounce
    PASS_SET_ASIDE,    // starts an impact solve from no impulses
    PASS_IMPACT,       // solves as PASS_RELAX does, but the marked points rebound
    PASS_TAKE_BACK,    // restores the impulses that were set aside
} SolverPass;

// In place of a residual, PASS_FIND_IMPACTS puts the speed of a hard landing, or 0, or this.
#define MARK_BOUNCES FLT_MAX

// An island within one solve. See iterate.c.
typedef struct {
    float residual, last_residual;
    float momentum;       // β
    float along, squared; // v·Δ and Δ·Δ, once it is done
    bool is_active, has_friction;
} IslandProgress;

// A further pass, over the lanes whose islands are active.
typedef struct {
    SolverPass pass;
    bool is_first;
    const IslandProgress *progress;
} Iteration;

enum { HISTORY_FLOATS = 3 }; // for each impulse

typedef struct {
    size_t bytes;
    uint32_t impulses; // in all its lanes
} BlockSize;

// Each takes a range of blocks or slots; ranges of slots start and end at multiples of MAX_LANES.
typedef struct {
    const char *name;
    uint32_t lanes;
    // For `count` constraints, which are at most `lanes`. Only mechanisms have a topology.
    BlockSize (*block_size)(ConstraintKind kind, const Topology *topology, uint32_t count);
    void (*run_constraints)(const KernelData *data, SolverPass pass, uint32_t begin, uint32_t end);
    void (*iterate_constraints)(const KernelData *data, const Iteration *iteration, const uint32_t *blocks,
                                uint32_t count);
    void (*integrate_velocities)(const BodyRows *rows, bool repeat_impulses, uint32_t begin, uint32_t end);
    void (*integrate_positions)(const BodyRows *rows, float substep, bool gyroscopic, uint32_t begin, uint32_t end);
    // Takes the last tick's travel off the motion bounds of 64 contacts. Returns a bit for each whose bound will not
    // last through the next tick.
    uint64_t (*use_motion_bound)(Contact *pairs, const BodyTravel *travels);
    BoxKernel *collide_boxes;
} KernelSet;

// NULL picks the widest that this machine runs. Returns NULL if it does not run the one named.
const KernelSet *kernels_named(const char *name);
