// The islands of a tick: the groups of awake bodies that contacts and joints connect. They are found anew in each tick,
// by union-find. An island has a substep count of its own, and sleeps as a whole.
#pragma once

#include "collision/contacts/contacts.h"
#include "dynamics/bodies/tick.h"
#include "dynamics/islands/tuning.h"
#include "dynamics/joints/joints.h"

// A body in the solve. A kinematic proxy stands for an immovable body whose motion or rotation a constraint reads.
typedef struct {
    uint32_t body;
    uint32_t island; // during union-find, its parent
    uint32_t slot;
    uint8_t substep_class, gyroscopic, is_proxy;
    uint8_t constrained, pushed; // by a contact or a joint; by a soft body
    uint8_t supported;           // it touches something immovable

    uint8_t kept_awake; // by a motor or a moving kinematic body
    float frequency;    // of its stiffest spring or its motor, in radians a second
} SolverBody;

#define IMMOVABLE UINT32_C(0x80000000)

// Each end is a solver body's index, or IMMOVABLE for a static body, or IMMOVABLE | (body + 1) for one that needs a
// kinematic proxy. `source` is the slot of the manifold or the joint.
typedef struct {
    uint32_t a, b, source;
    uint32_t bucket; // its ConstraintKind; plan_solve adds its substep class and colour
} IslandConstraint;

typedef struct {
    uint32_t bodies, constraints;
    uint32_t supported_bodies;           // bodies that touch something immovable
    float total_weight, greatest_weight; // by gravity and lasting forces
    float total_thickness, bottom, top;  // the last two against gravity
    float worst_stretch, total_stretch;
    float heaviest, speed_of_heaviest, lightest;
    float max_inverse_mass_by_thickness; // 1/(kg m)
    float frequency;
    uint8_t substep_class, supported, kept_awake, impacted;
    float sleep_time;
    uint32_t first_asleep;
} Island;

typedef struct {
    ARRAY(SolverBody) solver_bodies;
    ARRAY(IslandConstraint) constraints;
    ARRAY(Island) islands;
    ARRAY(BodyMotion) previous; // by body: where the awake ones were when the tick began
    IndexArray ends;            // by body: what stands for it as a constraint's end
} IslandSet;

// Also chooses each island's substep class.
void find_islands(IslandSet *island_set, BodySet *bodies, const ContactSet *contacts, const JointSet *joints,
                  const TickSettings *tick);

// Empties the set. Until then, `ends` and motion_before refer to the last tick.
void forget_islands(IslandSet *island_set);

void island_set_free(IslandSet *island_set);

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

// A substep class says by which power of two an island multiplies the world's substeps. There are three runs of
// classes: plain (1 to 64), cushioned (4 to 256), and impacted (1 to 64, with extra relax passes).
enum {
    SUBSTEP_CLASSES_A_KIND = 7,
    FIRST_CUSHIONED = SUBSTEP_CLASSES_A_KIND,
    FIRST_IMPACTED = 2 * SUBSTEP_CLASSES_A_KIND,
    SUBSTEP_CLASSES = 3 * SUBSTEP_CLASSES_A_KIND
};

static inline bool is_cushioned(int substep_class)
{
    return substep_class >= FIRST_CUSHIONED && substep_class < FIRST_IMPACTED;
}

static inline uint32_t substep_multiplier(int substep_class)
{
    assert(substep_class >= 0 && substep_class < SUBSTEP_CLASSES);
    return (is_cushioned(substep_class) ? 4U : 1U) << substep_class % SUBSTEP_CLASSES_A_KIND;
}

uint8_t choose_substep_class(const Island *island, const TickSettings *tick);
