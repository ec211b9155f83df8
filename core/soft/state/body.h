// A soft body during a tick: its state, what is near it, and its scratch memory. Nothing here outlasts the tick.
#pragma once

#include "shapes/shape.h"
#include "soft/kernels/kernels.h"
#include "soft/model/tuning.h"
#include "soft/state/attachment_system.h"
#include "soft/state/budget.h"
#include "soft/state/placement.h"
#include "soft/state/sweep.h"

// A rigid body as the soft bodies see it through a substep. At time t into the substep it is taken to be at x₀ + v·t,
// where v is its velocity after all impulses so far. The rigid solver then moves it by its final velocity, to the same
// place. So the coupling is implicit, and stable at any mass ratio.
typedef struct {
    uint32_t slot;
    const carom_shape *shape;
    double friction;
    bool dynamic, movable; // one that is asleep is dynamic, but not movable
    bool moving;           // it keeps what is near it awake
    carom_id upholder;     // the soft body that held it up in this tick, or 0
    Dvec3 center;
    Dmat3 axes;
    Dquat rotation;
    Dvec3 velocity, angular_velocity, acceleration;
    Dvec3 start_velocity, start_angular_velocity;
    Dvec3 inverse_mass;
    Dmat3 inverse_inertia;
    Dvec3 impulse, angular_impulse; // taken in this substep
    uint32_t attachment_count;      // scratch, while one soft body's attachments are counted
    uint32_t first_body;            // the first soft body that is near it or pinned to it, or NONE
    uint32_t neighbour_count;       // of the soft bodies that are near it
    AttachmentSystem system;
} SoftObstacle;

typedef struct {
    uint32_t obstacle;
    bool touched; // in this tick
} SoftNeighbour;

// Why a point may pass through soft bodies. A tangled point passes through other tangled ones, and an overstretched
// point through all.
enum { POINT_TANGLED = 1, POINT_OVERSTRETCHED = 2 };

typedef struct SoftBody SoftBody;

// A point on a vertex, an edge or a face, by its barycentric weights.
typedef struct {
    SoftBody *body;
    SoftFeature feature;
    double weights[3];
} SoftSurfacePoint;

// One contact constraint, with a rigid or a soft body. For a relative position x at time t into the substep, it is
//   C = n·x − offset + penetration − recovery_speed·t ≥ 0.
// So a contact that is still apart may close its gap but no more, and one that began deep comes out gradually.
typedef struct {
    Dvec3 normal; // n, towards the first surface point
    double offset;
    double penetration, recovery_speed; // m as the substep began, and the m/s at which that is undone
    double friction;
    double inverse_mass, slip_inverse_mass; // 1/kg, of the soft bodies alone
    double impulse;                         // in this step
    Dvec3 friction_impulse;
} ContactRow;

typedef struct ObstacleContact {
    SoftSurfacePoint surface_point;
    ContactRow row;
    const struct ObstacleContact *earlier; // the previous contact of the same vertex, or NULL
    SoftObstacle *obstacle;
    SoftNeighbour *neighbour;
    Dvec3 arm;              // from the obstacle's centre
    bool supported;         // the surface point rests on something fixed, so only the obstacle gives way
    bool supporting;        // this is the contact that supports another
    double sphere_distance; // if not 0, the contact follows a sphere over its face, this far from its centre
    double load;            // the normal impulse that supported contacts pass on to it, for its friction
} ObstacleContact;

// The commonest contact, in a cheaper form: a vertex on a body that is not dynamic, with nothing lying on it.
typedef struct {
    uint32_t point;
    float friction;
    Dvec3 normal;
    double level, rise; // the constraint is n·x ≥ level + rise·t
    Dvec3 ground;       // the body's velocity there
} RestingPoint;

// The constraint that a pin makes, through one substep.
typedef struct {
    uint32_t point;
    SoftObstacle *obstacle;
    uint32_t share_count; // how many of the soft body's attachments are on that obstacle
    Dvec3 arm, direction;
    Dvec3 error;                  // from the point to the anchor
    Dvec3 start_drift, end_drift; // from the anchor to the point
    Dvec3 coupled, free;          // where the obstacle takes the point in a step, and where it would go alone
    Dmat3 inverse_mass;           // of the point and the obstacle together, in that step
} Attachment;

// A grab through one substep: it drives a point towards a velocity, with a limited force.
typedef struct {
    uint32_t point;
    Dvec3 velocity;
    double force; // the most that it may use, in N
} GrabConstraint;

// A cached query of an obstacle's distance field at a vertex.
typedef struct {
    Dvec3 position, travel; // from the obstacle's centre and over the substep, in its axes
    Vec3 normal;
    float distance, limit; // the distance is infinite if it is over the limit
    float travel_length;   // the length of the travel
    uint32_t visit;
} PointProbe;

typedef struct {
    Dvec3 gravity, wind;
    double time, duration; // of the tick
    double substep;
    const SoftKernels *kernels;
} SoftTick;

// A step's length, and the time from the start of the substep to the step's end, in seconds.
typedef struct {
    double step, elapsed;
    uint32_t pass; // over the contacts
} StepMoment;

struct SoftBody {
    SoftView view;
    const carom_soft_model *model;
    uint32_t index, island;
    uint32_t first_point;  // among those of all bodies whose impacts are resolved
    Dvec3 low, high;       // the box within which it can touch anything in the tick
    double relative_speed; // the greatest of any point against the first node; negative until the tree is fitted
    bool unstable, swept;
    bool near_soft_body;         // its box overlaps another soft body's
    bool over_budget;            // a search among soft bodies was cut short in this tick
    bool may_be_tangled;         // so it is searched for tangles in this tick
    double step;                 // seconds
    double step_error;           // the worst of the substep, over what is allowed; it goes as the step squared
    Dmat3 axes, inverse_inertia; // of a modal solid

    SoftBudget budget;
    SoftWork work;

    ARRAY(SoftNeighbour) neighbours;
    ARRAY(ObstacleContact) contacts; // those with fixed obstacles come last
    ARRAY(RestingPoint) resting;     // `resting` and `general` divide the contacts between them
    ARRAY(ObstacleContact *) general;
    uint32_t movable_count; // of the general contacts, those with movable obstacles
    ARRAY(Attachment) attachments;
    ARRAY(GrabConstraint) grabs;

    ARRAY(double) inverse_masses;           // by point; for a modal solid, by mode over a step
    IndexArray primary_attachments;         // by point: its first attachment, or NONE
    IndexArray ignored_bodies;              // by point: the slot of a body that it does not collide with
    ARRAY(ObstacleContact *) supports;      // by point: the contact with something fixed that it lies on, or NULL
    ARRAY(ObstacleContact *) last_contacts; // by point
    ARRAY(uint8_t) pass_through;            // by point: why it may pass through soft bodies
    ARRAY(double) depths;                   // by point: how near another body's nearest face is
    ARRAY(Dvec3) start, predicted;          // the points as the tick began, and where they are heading
    ARRAY(Dvec3) previous;                  // the nodes as a step began
    ARRAY(Dvec3) pending_velocities;        // what an explicit integrator adds after the nodes have moved
    ARRAY(Dvec3) arms;                      // from a modal solid's centre to its points, in its own frame
    ARRAY(bool) known_arms;
    ARRAY(Dvec3) saved;
    ARRAY(Dquat) saved_rotations;
    ARRAY(Dvec3) fields;
    ARRAY(Dmat3) blocks;
    ARRAY(Float4) records;      // of a cloth, for the kernels
    ARRAY(SoftSphere) spheres;  // by node of the tree
    ARRAY(float) longest_edges; // by leaf, squared; 0 until it is asked for
    ARRAY(PointProbe) probes;
    uint32_t visit;
    SoftSweep sweep;
};

// Binds the body to its state for a tick.
void soft_body_open(SoftBody *body, const SoftState *state, uint32_t index);
void soft_body_free(SoftBody *body);

// Readies an awake body: predicts where its points will be at the end of the tick, and widens its box to match.
void soft_body_predict(SoftBody *body, const SoftTick *tick);

// Whether the body sits out this tick's collisions among soft bodies, because it has kept running over its budget.
static inline bool is_paused(const SoftBody *body)
{
    return body->view.record->over_budget_ticks >= OVER_BUDGET_PATIENCE;
}

// Whether the body has an explicit integrator.
static inline bool is_explicit(const SoftBody *body)
{
    return body->model->def.integrator != CAROM_INTEGRATOR_IMPLICIT;
}

// The primary attachment of a point if that is on a movable body, or else NULL.
static inline const Attachment *movable_attachment(const SoftBody *body, uint32_t point)
{
    assert(point < body->primary_attachments.count);
    uint32_t index = body->primary_attachments.items[point];
    return index != NONE && body->attachments.items[index].obstacle->movable ? &body->attachments.items[index] : NULL;
}

// The distance within which contacts are made, beyond what the velocities call for.
static inline double contact_margin(const carom_soft_model *model)
{
    return MARGIN_PER_RADIUS * model->radius + MARGIN_PER_SPACING * model->spacing;
}

// How far a shape may stand out between points before edges and faces are tested: the tolerance of contact.
static inline double contact_tolerance(const carom_soft_model *model)
{
    return maxd(model->radius / 2, model->kind == SOFT_CLOTH ? 0 : model->spacing / TOLERANCES_PER_SPACING);
}

// For assertions. A blown-up body may hold NaN until the tick ends, which passes.
static inline bool is_unit_normal(Dvec3 normal)
{
    return !(fabs(dvec3_length_squared(normal) - 1) > 1e-2);
}

// How far about a body at rest to look for what may touch it.
static inline double resting_reach(const carom_soft_model *model)
{
    return model->radius + RESTING_MARGINS * contact_margin(model);
}

static inline Dvec3 obstacle_velocity(const SoftObstacle *obstacle, Dvec3 arm)
{

    return dvec3_add(obstacle->velocity, dvec3_cross(obstacle->angular_velocity, arm));
}

// The change of velocity at an arm r for an impulse P there: P / m + (I⁻¹·(r × P)) × r.
static inline Dvec3 obstacle_response(const SoftObstacle *obstacle, Dvec3 arm, Dvec3 impulse)
{
    Dvec3 angular_velocity = dmat3_apply(obstacle->inverse_inertia, dvec3_cross(arm, impulse));
    return dvec3_add(dvec3_multiply(obstacle->inverse_mass, impulse), dvec3_cross(angular_velocity, arm));
}

static inline void obstacle_push(SoftObstacle *obstacle, Dvec3 arm, Dvec3 impulse)
{
    if (!obstacle->movable)
        return;
    Dvec3 angular = dvec3_cross(arm, impulse);
    obstacle->impulse = dvec3_add(obstacle->impulse, impulse);
    obstacle->angular_impulse = dvec3_add(obstacle->angular_impulse, angular);
    obstacle->velocity = dvec3_add(obstacle->velocity, dvec3_multiply(obstacle->inverse_mass, impulse));
    obstacle->angular_velocity = dvec3_add(obstacle->angular_velocity, dmat3_apply(obstacle->inverse_inertia, angular));
}

// The vector, shortened to `length` if it is longer.
static inline Dvec3 limited(Dvec3 vector, double length)
{
    assert(!(length < 0));
    double squared = dvec3_length_squared(vector);
    return squared > length * length ? dvec3_scale(vector, length / sqrt(squared)) : vector;
}
