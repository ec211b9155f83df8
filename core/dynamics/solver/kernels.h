// What the solver asks of the wide kernels, and the memory that they share with it.
//
// The kernels keep angular velocity as a "spin": the root of the inertia times it. One vector then serves a constraint
// both to read a body's turning and to change it, and the spin's square is twice the energy however the body turns.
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

// The root of the inverse inertia, which turns a spin into an angular velocity. The identity for a guest.
typedef struct {
    _Alignas(32) float xx;
    float yy, zz, xy, yz, zx;
    float can_rotate; // 1, or 0 if impulses must not turn it
    float unused;
} ResponseRow;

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

_Static_assert(sizeof(MotionRow) + sizeof(ResponseRow) + sizeof(PlacementRow) + sizeof(PrincipalRow) == 128 &&
                   sizeof(Manifold) == 192 && sizeof(Joint) == 192,
               "the kernels read rows of eight floats");

// The bodies of a solve, by slot.
typedef struct {
    MotionRow *velocities;
    MotionRow *moves;    // since the tick began
    MotionRow *gains;    // what forces add to the velocity in a substep
    MotionRow *decays;   // what damping leaves of it
    MotionRow *unforced; // the velocity as it would be had no link acted in this substep
    ResponseRow *responses;
    PlacementRow *placements;
    PrincipalRow *principals; // of bodies that tumble
} BodyRows;

// A link between two slots. An immovable body's slot is read and never written.
typedef struct {
    uint32_t a, b;
    uint32_t source; // the manifold or the joint
} PlannedConstraint;

// Up to a kernel's width of links, of one kind and one level, that share no movable body.
typedef struct {
    uint32_t first; // of the planned links
    uint8_t count, kind, substep_class;
    size_t memory; // where its working data starts
} ConstraintBlock;

// A soft constraint (Catto, 2011): a damped spring, stiff enough to pass for rigid, solved implicitly.
typedef struct {
    float rate; // the speed at which an error is undone, over the error
    float mass_scale, impulse_scale;
} Softness;

// Islands that take the same number of substeps.
typedef struct {
    float substep, inverse_substep;
    Softness contacts, joints;
} SubstepTiming;

typedef struct {
    BodyRows rows;
    const PlannedConstraint *constraints;
    const ConstraintBlock *blocks;
    char *memory;
    float *loads;        // for each planned joint: how fast its force would deform it, were it not held
    uint32_t first_sink; // a slot for each block, which takes what it writes to immovable bodies
    SubstepTiming substep_classes[SUBSTEP_CLASSES];
    Manifold *manifolds;
    const BodySet *bodies;
    JointSet *joints;
} KernelData;

typedef enum {
    PASS_PREPARE,
    PASS_WARM_START, // applies the impulses that the links ended on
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
    // Takes the last tick's travel off the slack of 64 contacts, and returns those whose rest will not last the next.
    uint64_t (*use_motion_bound)(Contact *pairs, const BodyTravel *travels);
} KernelSet;

// NULL picks the widest that this machine runs. Returns NULL if it does not run the one named.
const KernelSet *kernels_named(const char *name);
