// Who takes part in a solve: the awake bodies, the links between them, and the islands that those form.
#pragma once

#include "collision/contacts/contacts.h"
#include "dynamics/bodies/tick.h"
#include "dynamics/joints/joints.h"

// A body in the solve. Guests are immovable bodies whose motion or rotation links must read; each level has its own.
typedef struct {
    uint32_t body;
    uint32_t island; // while islands are being found, another member of it
    uint32_t slot;
    uint8_t substep_class, gyroscopic, is_proxy;
    uint8_t constrained, pushed; // by a link; by a soft body
    uint8_t supported;           // it touches something immovable

    uint8_t driven;  // by a motor or a moving kinematic body
    float frequency; // of its stiffest spring or its motor, in radians a second
} SolverBody;

#define IMMOVABLE UINT32_C(0x80000000)

// Each end is a member, or IMMOVABLE: alone for what stands still, or with one more than the body that needs a guest.
typedef struct {
    uint32_t a, b, source;
    uint32_t bucket; // its kind at first; then its level, colour and kind
} IslandConstraint;

typedef struct {
    uint32_t bodies, constraints;
    uint32_t supported_bodies;           // bodies that touch something immovable
    float total_weight, greatest_weight; // by gravity and lasting forces
    float total_thickness, bottom, top;  // the last two against gravity
    float worst_stretch, total_stretch;
    float heaviest, speed_of_heaviest, lightest;
    float max_inverse_mass_by_thickness; // the most that a body's inverse mass over its thickness comes to
    float frequency;
    uint8_t substep_class, supported, driven, impacted;
    float sleep_time;
    uint32_t first_asleep;
} Island;

typedef struct {
    ARRAY(SolverBody) solver_bodies;
    ARRAY(IslandConstraint) constraints;
    ARRAY(Island) islands;
    ARRAY(BodyMotion) previous; // by body: where the awake ones were when the tick began
    IndexArray ends;            // for each body, what stands for it in a link
} IslandSet;

// Also gives every member its island's level.
void find_islands(IslandSet *island_set, BodySet *bodies, const ContactSet *contacts, const JointSet *joints,
                  const TickSettings *tick);

// Until this is called, `ends` tells of the last islands found.
void forget_islands(IslandSet *island_set);

void island_set_free(IslandSet *island_set);

// Any body's motion as the tick began, once the solver's results have been integrated.
static inline const BodyMotion *motion_before(const IslandSet *island_set, const BodySet *bodies, uint32_t body)
{
    bool stepped = body < island_set->ends.count && island_set->ends.items[body] != IMMOVABLE;
    return stepped ? &island_set->previous.items[body] : &bodies->motions.items[body];
}

// A soft constraint's natural frequency times its substep. Two passes a substep hold a body like a spring of phase √2;
// a constraint stiffer than that lags behind its load, and rings. A face's points share their passes, so get less.
#define CONTACT_OMEGA_H 0.9f
#define JOINT_OMEGA_H 1.3f

// What the passes hold beyond the spring is damping. A contact that much softer damps even a far heavier body.
#define CUSHIONED_OMEGA_H 0.3f

// How far a constraint gives under a load, in metres for each metre a second squared, at the world's own substeps.
static inline float base_compliance(const TickSettings *tick, float omega_h)
{
    float period = tick->duration / (float)tick->substeps / omega_h;
    return period * period;
}

// A level divides each of the world's substeps by a power of two: the cushioned ones by 4 to 256, and the others by 1
// to
// 64. Those for struck islands take more passes.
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
    return (is_cushioned(substep_class) ? 4U : 1U) << substep_class % SUBSTEP_CLASSES_A_KIND;
}

uint8_t choose_substep_class(const Island *island, const TickSettings *tick);
