// A soft body in the midst of a tick: its state, what is near it, and its working memory, none of which outlasts the
// tick.
#pragma once

#include "shapes/shape.h"
#include "soft/kernels/kernels.h"
#include "soft/state/budget.h"
#include "soft/state/placement.h"
#include "soft/state/sweep.h"
#include "soft/state/tie_load.h"

// A rigid body as the soft ones see it through a substep. The rigid solver then moves it by its final velocity, so
// here it is always at its start plus its present velocity times the time gone by. That makes the coupling as stable
// as backward Euler, at any mass ratio, and leaves nothing to mend afterwards.
typedef struct {
    uint32_t slot;
    const carom_shape *shape;
    double friction;
    bool dynamic, movable; // one that is asleep is dynamic, but not movable
    bool restless;         // it keeps what is near it awake
    bool upheld;           // by a soft body under it, in this tick
    Dvec3 center;
    Dmat3 axes;
    Dquat rotation;
    Dvec3 velocity, spin, acceleration;
    Dvec3 start_velocity, start_spin;
    Dvec3 inverse_mass;
    Dmat3 inverse_inertia;
    Dvec3 impulse, angular_impulse; // taken in this substep
    uint32_t tie_count;             // of the body whose ties are being counted
    uint32_t first_body;            // that is near it
    uint32_t neighbour_count;       // of the soft bodies that are near it
    TieLoad load;
} SoftObstacle;

typedef struct {
    uint32_t obstacle;
    bool touched; // in this tick
} SoftNeighbour;

// A point in a tangle passes through others that are in one; an overstretched point passes through all.
enum { POINT_TANGLED = 1, POINT_OVERSTRETCHED = 2 };

typedef struct SoftBody SoftBody;

// A place on a point, edge or face.
typedef struct {
    SoftBody *body;
    SoftFeature part;
    double weights[3];
} SoftSurfacePoint;

// What contacts with rigid and soft bodies share. The gap is measured along the normal, less `offset`.
typedef struct {
    Dvec3 normal; // towards the first site
    double offset;
    double overlap, recovery; // how deep it began, which is only undone at this speed
    double friction;
    double mobility, slip_mobility; // of the soft bodies, along the normal and across it
    double impulse;                 // in this step
    Dvec3 drag;
} ContactRow;

typedef struct ObstacleContact {
    SoftSurfacePoint surface_point;
    ContactRow row;
    const struct ObstacleContact *earlier; // of the same lone point
    SoftObstacle *obstacle;
    SoftNeighbour *neighbour;
    Dvec3 arm;    // from the obstacle's centre
    bool backed;  // the site lies against something fixed, so only the obstacle gives way
    bool bearing; // this is the contact that backs another
    double round; // if not 0, the site follows a ball over its face, and keeps this far from its centre
    double load;  // what the site's far side passes on to this contact, in this step
} ObstacleContact;

// Most contacts are a lone point on a body that is not dynamic, with nothing lying on it. Those need far less.
typedef struct {
    uint32_t point;
    float friction;
    Dvec3 normal;
    double level, rise; // the least height of the point along the normal, and how fast that grows
    Dvec3 ground;       // the body's velocity there
} RestingPoint;

// A pin through one substep.
typedef struct {
    uint32_t point;
    SoftObstacle *obstacle;
    uint32_t sharers; // how many of the body's ties are on that obstacle
    Dvec3 arm, direction;
    Dvec3 error;                  // from the point to the anchor
    Dvec3 start_drift, end_drift; // from the anchor to the point
    Dvec3 led, free;              // where the body takes the point in a step, and where it would go alone
    Dmat3 mobility;               // of the point with the body on it, in that step
} SoftTie;

typedef struct {
    uint32_t point;
    Dvec3 velocity;
    double force; // at most
} SoftPull;

// An obstacle's surface, seen from a point.
typedef struct {
    Dvec3 position, travel; // from the obstacle's centre and over the substep, in its axes
    Vec3 normal;
    float distance, limit; // the first is infinite if it is over the second
    float pace;            // the length of the travel
    uint32_t visit;
} PointProbe;

typedef struct {
    Dvec3 gravity, wind;
    double time, duration; // of the tick
    double substep;
    const SoftKernels *kernels;
} SoftClock;

// Where a step stands within its substep.
typedef struct {
    double step, elapsed;
    uint32_t pass; // over the contacts
} StepMoment;

struct SoftBody {
    SoftView view;
    const carom_soft_model *model;
    uint32_t index, group;
    uint32_t first_point; // among those of all bodies whose impacts are resolved
    Dvec3 low, high;      // the box within which it can touch anything in the tick
    double sway;          // the greatest speed of any point against its first node; negative until its tree is fitted
    bool unstable, swept;
    bool accompanied;            // by another soft body, within reach
    bool over_budget;            // a search among soft bodies was cut short in this tick
    bool may_be_tangled;         // of being tangled
    double step;                 // seconds
    double strain;               // the worst of the substep, by its kind's measure, where 1 is all that is allowed
    Dmat3 axes, inverse_inertia; // of a modal solid

    SoftBudget budget;
    SoftWork work;

    ARRAY(SoftNeighbour) neighbours;
    ARRAY(ObstacleContact) contacts; // those with fixed obstacles come last
    ARRAY(RestingPoint) resting;     // the contacts again, in two kinds
    ARRAY(ObstacleContact *) involved;
    uint32_t backed_end; // none of those from here on is backed
    ARRAY(SoftTie) ties;
    ARRAY(SoftPull) pulls;

    ARRAY(double) inverse_masses;           // by point; for a modal solid, by mode over a step
    IndexArray leaders;                     // by point: its first tie
    IndexArray spared;                      // by point: the slot of a body that it does not collide with
    ARRAY(ObstacleContact *) backings;      // by point: the contact with something fixed that it lies on, or NULL
    ARRAY(ObstacleContact *) last_contacts; // by point
    ARRAY(uint8_t) loose;                   // by point: why it may pass through soft bodies
    ARRAY(double) depths;                   // by point: how near another body's nearest face is
    ARRAY(Dvec3) start, ahead;              // the points as the tick began, and where they are heading
    ARRAY(Dvec3) previous;                  // the nodes as a step began
    ARRAY(Dvec3) late;                      // the part of an explicit step's velocity that moves nothing
    ARRAY(Dvec3) arms;                      // from a modal solid's centre to its points, in its own frame
    ARRAY(bool) known_arms;
    ARRAY(Dvec3) saved;
    ARRAY(Dquat) saved_rotations;
    ARRAY(Dvec3) fields;
    ARRAY(Dmat3) blocks;
    ARRAY(Float4) records;      // of a sheet, for the kernels
    ARRAY(SoftSphere) spheres;  // by node of the tree
    ARRAY(float) longest_edges; // by leaf, squared; 0 until it is asked for
    ARRAY(PointProbe) probes;
    uint32_t visit;
    SoftSweep sweep;
};

// Binds the body to its state for a tick.
void soft_body_open(SoftBody *body, const SoftState *state, uint32_t index);
void soft_body_free(SoftBody *body);

// Readies an awake body: finds where its points are heading, and widens its box to match.
void soft_body_look_ahead(SoftBody *body, const SoftClock *clock);

// Whether the body sits out this tick's collisions among soft bodies, because it has kept running over its budget.
static inline bool is_paused(const SoftBody *body)
{
    return body->view.record->over_budget_ticks >= OVER_BUDGET_PATIENCE;
}

static inline bool is_explicit(const SoftBody *body)
{
    return body->model->def.integrator != CAROM_INTEGRATOR_IMPLICIT;
}

// The tie by which a movable body leads a point, or NULL.
static inline const SoftTie *moving_leader(const SoftBody *body, uint32_t point)
{
    uint32_t index = body->leaders.items[point];
    return index != NONE && body->ties.items[index].obstacle->movable ? &body->ties.items[index] : NULL;
}

// How near a body must be to be taken as a contact, beyond what their speeds say.
static inline double contact_margin(const carom_soft_model *model)
{
    return 0.5 * model->radius + 0.15 * model->spacing;
}

// How far a shape may stand out between points before edges and faces are tested.
static inline double allowed_bulge(const carom_soft_model *model)
{
    return maxd(model->radius / 2, model->kind == SOFT_SHEET ? 0 : model->spacing / 50);
}

// How far about a body at rest to look for what may touch it.
static inline double resting_reach(const carom_soft_model *model)
{
    return model->radius + 3 * contact_margin(model);
}

static inline Dvec3 obstacle_velocity(const SoftObstacle *obstacle, Dvec3 arm)
{
    return dvec3_add(obstacle->velocity, dvec3_cross(obstacle->spin, arm));
}

// The change of velocity at an arm, for an impulse there.
static inline Dvec3 obstacle_response(const SoftObstacle *obstacle, Dvec3 arm, Dvec3 impulse)
{
    Dvec3 spin = dmat3_apply(obstacle->inverse_inertia, dvec3_cross(arm, impulse));
    return dvec3_add(dvec3_multiply(obstacle->inverse_mass, impulse), dvec3_cross(spin, arm));
}

static inline void obstacle_push(SoftObstacle *obstacle, Dvec3 arm, Dvec3 impulse)
{
    if (!obstacle->movable)
        return;
    Dvec3 angular = dvec3_cross(arm, impulse);
    obstacle->impulse = dvec3_add(obstacle->impulse, impulse);
    obstacle->angular_impulse = dvec3_add(obstacle->angular_impulse, angular);
    obstacle->velocity = dvec3_add(obstacle->velocity, dvec3_multiply(obstacle->inverse_mass, impulse));
    obstacle->spin = dvec3_add(obstacle->spin, dmat3_apply(obstacle->inverse_inertia, angular));
}

// The vector, shortened if need be.
static inline Dvec3 limited(Dvec3 vector, double length)
{
    double squared = dvec3_length_squared(vector);
    return squared > length * length ? dvec3_scale(vector, length / sqrt(squared)) : vector;
}
