// Writes the solver's results into the bodies, and keeps their sleep timers.
#include "dynamics/bodies/definition.h"
#include "dynamics/bodies/inertia.h"
#include "dynamics/bodies/integrators.h"
#include "dynamics/bodies/travel.h"
#include "dynamics/solver/solver.h"
#include "dynamics/solver/tuning.h"
#include "math/screw.h"

enum { WORDS_A_JOB = 2, PREFETCHED_BODIES = 4 };

// The kernels normalise rotations, so a squared length that is this far from 1 comes only from an overflow.
#define UNIT_ROTATION_TOLERANCE 0.005f

typedef struct {
    Solver *solver;
    BodySet *bodies;
    TickSettings tick;
} Integration;

static void move_kinematic(const Integration *integration, uint32_t body)
{
    BodySet *bodies = integration->bodies;
    BodyMotion *motion = &bodies->motions.items[body];
    double duration = 1 / integration->tick.rate;
    Dvec3 moved = dvec3_scale(widen(motion->velocity), duration),
          turn = dvec3_scale(widen(motion->angular_velocity), duration);
    motion->center = dvec3_add(motion->center, moved);
    if (dvec3_length_squared(turn) > 0)
        motion->rotation =
            narrow_rotation(dquat_unit(dquat_multiply(rotation_from_vector(turn), widen_rotation(motion->rotation))));
    bodies->travels.items[body].moved = narrow(moved);
    bodies->travels.items[body].angular_moved =
        shape_rotation_bound(body_shape(bodies, body), motion->rotation, narrow(turn));
}

static bool is_in_free_flight(const SolverBody *solver_body)
{
    return !(solver_body->touches || solver_body->is_jointed || solver_body->pushed);
}

// Whether anything but its own forces changed its velocity.
static bool was_constrained(const Integration *integration, const SolverBody *solver_body, Vec3 change)
{
    Vec3 free_change = vec3_scale(body_acceleration(integration->bodies, solver_body->body, integration->tick.gravity),
                                  integration->tick.duration);
    return !is_in_free_flight(solver_body) &&
           vec3_length_squared(vec3_sub(change, free_change)) >
               FREE_FLIGHT_TOLERANCE_SQUARED * vec3_length_squared(free_change) + LEAST_VELOCITY_CHANGE_SQUARED;
}

// Replaces the solver's semi-implicit Euler with the world's own integrator, for a body that touches nothing.
static void integrate_free_flight(const Integration *integration, uint32_t body, SolverBodyResult *result)
{
    const BodySet *bodies = integration->bodies;
    Flight path = {.velocity = widen(bodies->motions.items[body].velocity)};
    FlightForces forces = {widen(body_acceleration(bodies, body, integration->tick.gravity)),
                           bodies->settings.items[body].linear_damping};
    for (uint32_t i = 0; i < integration->tick.substeps; i++)
        path = flight_step(path, forces, integration->tick.integrator,
                           1 / integration->tick.rate / integration->tick.substeps);
    result->moved = narrow(path.position);
    result->velocity = narrow(path.velocity);
}

// Absurd forces, or a lever of thousands of times a body's size, can make the solve diverge. NaN fails the test too.
static bool has_diverged(const SolverBodyResult *result)
{
    float sum = vec3_length_squared(result->velocity) + vec3_length_squared(result->angular_velocity) +
                vec3_length_squared(result->rotation_vector);
    return !(sum < FLT_MAX && vec3_length_squared(result->moved) < (float)(MAX_POSITION * MAX_POSITION) &&
             fabsf(quat_dot(result->rotation, result->rotation) - 1) < UNIT_ROTATION_TOLERANCE);
}

// What a body does in a tick whose solve diverged: it starts from rest and falls, so that it never hangs in mid-air,
// and the next solve starts from another state.
static SolverBodyResult fall_from_rest(const Integration *integration, uint32_t body)
{
    const BodySet *bodies = integration->bodies;
    float duration = integration->tick.duration;
    Vec3 velocity = vec3_scale(integration->tick.gravity, body_traits_of(bodies, body)->gravity_scale * duration);
    uint32_t lock = bodies->settings.items[body].lock;
    velocity = within_speed_limit((Vec3){lock & CAROM_LOCK_X ? 0 : velocity.x, lock & CAROM_LOCK_Y ? 0 : velocity.y,
                                         lock & CAROM_LOCK_Z ? 0 : velocity.z});
    return (SolverBodyResult){.velocity = velocity,
                              .moved = vec3_scale(velocity, duration / 2),
                              .rotation = bodies->motions.items[body].rotation};
}

// A ball that begins to roll, or a pole that begins to topple, is slow but not at rest.
static bool is_speeding_up(const BodyTraits *traits, const Island *island, const BodyMotion *before,
                           const SolverBodyResult *after)
{
    if (island->bodies > MAX_SPEEDING_UP_BODIES)
        return false;
    float was = vec3_length(before->velocity) + vec3_length(before->angular_velocity) * traits->radius;
    float is = vec3_length(after->velocity) + vec3_length(after->angular_velocity) * traits->radius;
    return is > maxf(SPEEDING_UP_FACTOR * was, 0.1f * SLEEP_SPEED_FREE * traits->margin);
}

static float twice_kinetic_energy(const BodySet *bodies, uint32_t body, Quat rotation, Vec3 velocity,
                                  Vec3 angular_velocity)
{
    return vec3_length_squared(velocity) + vec3_length_squared(body_spin(bodies, body, rotation, angular_velocity)) *
                                               body_traits_of(bodies, body)->inverse_mass;
}

// Curved ground is a row of planes to the solver, and a body that is turned by δ from one to the next loses δ² of its
// energy. A smooth curve would take none. So a body that runs alone on static ground gets back what it really
// lost, up to a bound in δ². Semi-implicit Euler keeps v²/2 - g·x + h g·v/2, and so that is what is compared.
static void follow_curved_ground(const Integration *integration, const SolverBody *solver_body, SolverBodyResult *after)
{
    const Island *island = &integration->solver->island_set.islands.items[solver_body->island];
    const BodySet *bodies = integration->bodies;
    uint32_t body = solver_body->body;
    if (!solver_body->is_on_curve || island->bodies > 1 || island->is_jointed || island->kept_awake ||
        solver_body->pushed)
        return;
    const BodyMotion *before = &bodies->motions.items[body];
    float speed_squared = vec3_length_squared(after->velocity);
    float turn_squared = vec3_length_squared(vec3_sub(vec3_unit(before->velocity), vec3_unit(after->velocity)));
    if (turn_squared > MAX_SMOOTH_TURN * MAX_SMOOTH_TURN || !(speed_squared > 0))
        return;
    float substep = integration->solver->data.classes[solver_body->solve_class].substep;
    Vec3 fall = vec3_add_scaled(after->moved, vec3_sub(after->velocity, before->velocity), -substep / 2);
    float lost = twice_kinetic_energy(bodies, body, before->rotation, before->velocity, before->angular_velocity) -
                 twice_kinetic_energy(bodies, body, after->rotation, after->velocity, after->angular_velocity) +
                 2 * vec3_dot(body_acceleration(bodies, body, integration->tick.gravity), fall);
    after->velocity =
        vec3_scale(after->velocity, sqrtf(1 + clampf(lost / speed_squared, 0, MAX_CURVE_REFUND * turn_squared)));
}

// A ball has nothing to stop it, so it may be slow and yet be about to roll back.
static float sleep_speed(const BodySet *bodies, uint32_t body, const Island *island)
{
    bool rolls_freely = island->bodies == 1 && body_shape(bodies, body)->round_radius > 0 &&
                        bodies->settings.items[body].rolling_resistance == 0;
    return (island->supported && !rolls_freely ? SLEEP_SPEED_SUPPORTED : SLEEP_SPEED_FREE) *
           body_traits_of(bodies, body)->margin;
}

static void move_dynamic(const Integration *integration, const SolverBody *solver_body)
{
    assert(!solver_body->is_proxy);
    BodySet *bodies = integration->bodies;
    uint32_t body = solver_body->body;
    BodyMotion *motion = &bodies->motions.items[body];
    BodyTraits *traits = &bodies->traits.items[body];
    SolverBodyResult result = solver_result(integration->solver, solver_body);
    bool diverged = has_diverged(&result);
    if (diverged) {
        result = fall_from_rest(integration, body);
        bitset_add(&integration->solver->diverged, body);
    }
    bool constrained = was_constrained(integration, solver_body, vec3_sub(result.velocity, motion->velocity));
    if (!diverged && is_in_free_flight(solver_body) && integration->tick.integrator != CAROM_INTEGRATOR_EULER)
        integrate_free_flight(integration, body, &result);
    if (!diverged && traits->flags & BODY_CONSTRAINED)
        follow_curved_ground(integration, solver_body, &result);
    traits->flags = (traits->flags & ~BODY_CONSTRAINED) | (constrained ? BODY_CONSTRAINED : 0);
    *motion = (BodyMotion){dvec3_add(motion->center, widen(result.moved)), result.rotation,
                           within_speed_limit(result.velocity), within_speed_limit(result.angular_velocity)};
    bodies->travels.items[body].moved = result.moved;
    bodies->travels.items[body].angular_moved =
        shape_rotation_bound(body_shape(bodies, body), result.rotation, result.rotation_vector);

    float surface_travel = vec3_length(result.moved) + vec3_length(result.rotation_vector) * traits->radius;
    const Island *island = &integration->solver->island_set.islands.items[solver_body->island];
    float still = sleep_speed(bodies, body, island) * integration->tick.duration;
    if (surface_travel >= still)
        traits->sleep_time = 0;
    else if (!is_speeding_up(traits, island, &integration->solver->island_set.previous.items[body], &result))
        traits->sleep_time += integration->tick.duration;
}

static void integrate_words(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const Integration *integration = context;
    BodySet *bodies = integration->bodies;
    bitset_each_in (body, &bodies->awake, begin, end) {
        if (body + PREFETCHED_BODIES < bodies->assets.count && bitset_has(&bodies->awake, body + PREFETCHED_BODIES))
            shape_prefetch(body_shape(bodies, body + PREFETCHED_BODIES));
        integration->solver->island_set.previous.items[body] = bodies->motions.items[body];
        const SolverBody *solver_body = solver_body_of(integration->solver, body);
        if (solver_body)
            move_dynamic(integration, solver_body);
        else if (body_has(bodies, body, BODY_KINEMATIC))
            move_kinematic(integration, body);
        forecast_travel(bodies, body, &integration->tick);
        if (fit_box(bodies, body))
            bitset_add(&integration->solver->refitted, body);
    }
}

// The forces that a diverged solve left in a body's joints and contacts would warm-start every later solve with NaN.
static void drop_warm_start(const BodyGraph *graph, uint32_t body)
{
    const BodyAdjacency *adjacency = &graph->bodies->adjacency.items[body];
    edges_each (at, &graph->joints->edges, adjacency->first_joint) {
        Joint *joint = &graph->joints->records.items[at / 2];
        for (uint32_t row = 0; row < joint->layout.row_count; row++)
            joint->rows[row].force = 0;
        joint->force = joint->torque = (Vec3){0};
        joint->tension = joint->torsion = 0;
    }
    edges_each (at, &graph->contacts->edges, adjacency->first_contact) {
        contacts_set_manifolds(graph->contacts, at / 2, NULL, 0);
        graph->contacts->pairs.items[at / 2].motion_bound = 0; // so that the narrow phase collides it again
    }
}

void integrate_bodies(Solver *solver, const BodyGraph *graph, carom_jobs *jobs)
{
    BodySet *bodies = graph->bodies;
    array_reserve(&solver->island_set.previous, bodies->traits.count);
    bitset_cover(&solver->refitted, bodies->traits.count);
    bitset_cover(&solver->diverged, bodies->traits.count);
    jobs_for(jobs, bodies->awake.count, WORDS_A_JOB, integrate_words, &(Integration){solver, bodies, solver->tick});
    if (bodies->awake.count)
        memcpy(bodies->changed.items, bodies->awake.items, bodies->awake.count * sizeof *bodies->awake.items);
    bitset_each (body, &solver->refitted)
        broad_phase_move(graph->broad_phase, bodies, body);
    array_zero(&solver->refitted);
    bitset_each (body, &solver->diverged) {
        drop_warm_start(graph, body);
        bitset_remove(&solver->diverged, body);
    }
}
