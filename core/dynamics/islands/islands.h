// The islands of a tick: the groups of awake bodies that contacts and joints connect. They are found anew in each tick,
// by union-find. An island has a substep count and an iteration count of its own, and sleeps as a whole.
#pragma once

#include "collision/contacts/contacts.h"
#include "dynamics/bodies/tick.h"
#include "dynamics/islands/tuning.h"
#include "dynamics/joints/joints.h"

// A body in the solve. A kinematic proxy stands for an immovable body whose motion or rotation a constraint reads.
typedef struct {
    uint32_t body;
    uint32_t island; // during union-find, its parent
    uint32_t batch, slot;
    uint8_t solve_class, gyroscopic, is_proxy;
    uint8_t touches, is_jointed, pushed; // it has a manifold; a joint; a soft body acts on it
    uint8_t is_grounded;                 // it is jointed to something immovable
    uint8_t supported;                   // it touches something immovable
    uint8_t is_on_curve;                 // it touches a mesh or a compound
    uint8_t is_tracked;                  // one of its contacts is
    uint8_t is_sprung;                   // a spring, a penalty contact or a belt may give it energy
    uint8_t kept_awake;                  // by a motor or a moving kinematic body
    uint8_t half_kicks;                  // see Mechanism
    float frequency;                     // rad/s: of its springs and motors, and of what is about to hit it
    float drive_force;                   // N
    float frailty;                       // 1/(kg m): its inverse mass over its thickness, if it touches something
} SolverBody;

#define IMMOVABLE UINT32_C(0x80000000)

// Constraints of one kind share a kernel.
typedef enum {
    CONSTRAINT_ONE_POINT,
    CONSTRAINT_TWO_POINTS,
    CONSTRAINT_FOUR_POINTS,
    CONSTRAINT_COMPLIANT,
    CONSTRAINT_TRACKED,
    CONSTRAINT_KNOT,
    PAIR_KINDS, // those are all between two bodies
    CONSTRAINT_MECHANISM = PAIR_KINDS,
} ConstraintKind;

// Each end is a solver body's index, or IMMOVABLE for a static body, or IMMOVABLE | (body + 1) for one that needs a
// kinematic proxy. `source` is the slot of the manifold or the joint.
typedef struct {
    uint32_t a, b, source;
    uint32_t bucket; // its ConstraintKind; plan_solve adds its batch and colour
} IslandConstraint;

// What presses on an island's contacts, from which its substeps are chosen.
typedef struct {
    uint32_t supported_bodies;                      // that touch something immovable
    float total_weight, greatest_weight;            // by gravity, lasting forces and motors
    float total_mass, total_thickness, bottom, top; // the last two against gravity
    float frailty;                                  // the greatest
    float jointed_weight;                           // of its jointed bodies
    bool may_crush;     // its weights alone would ask for more substeps; if not, the next two are not measured
    float squeeze;      // 1/s²: the greatest product of a contact's last force and its bodies' frailty
    float jolt;         // the same for its mean force in the last tick, which shows a load that has just landed
    float joint_strain; // summed over its split joints, were they as soft as can be
} IslandLoad;

typedef struct {
    uint32_t bodies, constraints, split_joints;
    uint32_t joints; // of its largest mechanism; the others mostly share lanes with that
    IslandLoad load;
    float frequency;     // rad/s: the fastest that anything in it turns or swings
    float margin, speed; // the least and the greatest among its bodies
    Aabb velocities;     // of its bodies
    uint8_t is_jointed, is_tracked, is_sprung, supported, kept_awake;
    uint8_t is_fresh; // a body in it has just been set down, so the forces do not yet show its weight

    // From choose_effort.
    uint8_t solve_class;
    uint16_t max_iterations; // of an impact solve,
    float tolerance;         // (m/s)²: which ends sooner if its residual falls under this
    float least_impact;      // m/s: a slower landing gets none

    uint32_t batch; // see dynamics/solver/batches.h
    float sleep_time;
    uint32_t first_asleep;
} Island;

typedef struct {
    ARRAY(SolverBody) solver_bodies;
    uint32_t awake_count; // of those. The batches' proxies follow, whose number varies with the threads and the lanes.
    ARRAY(IslandConstraint) constraints; // the manifolds, and then the knots
    ARRAY(Island) islands;
    IndexArray tracked;         // contacts
    ARRAY(BodyMotion) previous; // by body: where the awake ones were when the tick began
    IndexArray ends;            // by body: what stands for it as a constraint's end
} IslandSet;

void find_islands(IslandSet *island_set, const BodySet *bodies, const ContactSet *contacts, const JointSet *joints,
                  const TickSettings *tick);

// Empties the set. Until then, `ends` and motion_before refer to the last tick.
void forget_islands(IslandSet *island_set);

void island_set_free(IslandSet *island_set);

// A body, or NONE for the world, as the end of a constraint that reads its rotation even if it is static.
static inline uint32_t posed_end(const IslandSet *island_set, uint32_t body)
{
    if (body == NONE)
        return IMMOVABLE;
    return island_set->ends.items[body] == IMMOVABLE ? IMMOVABLE | (body + 1) : island_set->ends.items[body];
}

// Any body's motion as the tick began, once the solver's results have been integrated.
static inline const BodyMotion *motion_before(const IslandSet *island_set, const BodySet *bodies, uint32_t body)
{
    bool stepped = body < island_set->ends.count && island_set->ends.items[body] != IMMOVABLE;
    return stepped ? &island_set->previous.items[body] : &bodies->motions.items[body];
}

// 1/ω² at the world's own substep count, in s². A load that would accelerate a constraint at g deforms it by g/ω².
static inline float base_compliance(const TickSettings *tick, float omega_h)
{
    float period = tick->duration / (float)tick->substeps / omega_h;
    return period * period;
}

// Only islands of one class share a batch. They multiply the world's substeps by the same power of two,
// and need the same passes.
typedef enum {
    PASSES_SINGLE,  // a biased and a relax pass
    PASSES_WATCHED, // and one that looks for impacts
    PASSES_TRACKED, // and some for its tracked contacts, whose Jacobians change within the tick
    PASSES_JOINTED, // and a warm start, as its joints' Jacobians do too
} SolvePasses;

enum { SUBSTEP_LEVELS = 7, SOLVE_CLASSES = 4 * SUBSTEP_LEVELS };

static inline SolvePasses passes_of(int solve_class)
{
    assert(solve_class >= 0 && solve_class < SOLVE_CLASSES);
    return (SolvePasses)(solve_class / SUBSTEP_LEVELS);
}

static inline uint32_t substep_multiplier(int solve_class)
{
    assert(solve_class >= 0 && solve_class < SOLVE_CLASSES);
    return 1U << solve_class % SUBSTEP_LEVELS;
}

// Chooses each island's class and iterations.
void choose_efforts(IslandSet *island_set, const ContactSet *contacts, const TickSettings *tick);
