// Taking the solver's results into the bodies.
#include "dynamics/bodies/inertia.h"
#include "dynamics/bodies/integrators.h"
#include "world/world.h"

enum { WORDS_A_JOB = 2 };

// A body counts as still while it moves by less than this many of its margins a second: 1.5 cm/s for everyday ones.
// With nothing to rub against, as in a slow swing or a drift, it must be far stiller.
static const float still_when_supported = 0.75f, still_when_free = 0.01f;

typedef struct {
    carom_world *world;
    TickSettings tick;
} Integration;

TickSettings tick_settings_of(const carom_world *world)
{
    return (TickSettings){tick_duration(world), world->settings.substeps, narrow(world->settings.gravity)};
}

void forecast_travel(BodySet *bodies, uint32_t body, const TickSettings *tick)
{
    const BodyMotion *motion = &bodies->motions.items[body];
    Vec3 velocity = motion->velocity;
    if ((body_traits_of(bodies, body)->flags & (BODY_DYNAMIC | BODY_CONSTRAINED)) == BODY_DYNAMIC)
        velocity = vec3_add_scaled(velocity, body_acceleration(bodies, body, tick->gravity), 0.75f * tick->duration);
    BodyTravel *travel = &bodies->travels.items[body];
    travel->ahead = vec3_scale(velocity, tick->duration);
    travel->angular_ahead =
        tick->duration * shape_rotation_bound(body_shape(bodies, body), motion->rotation, motion->angular_velocity);
}

static void move_kinematic(const Integration *step, uint32_t body)
{
    BodySet *bodies = &step->world->bodies;
    BodyMotion *motion = &bodies->motions.items[body];
    double duration = 1 / step->world->settings.rate;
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

// Whether anything but its own forces changed its velocity.
static bool was_held(const Integration *step, const SolverBody *entry, Vec3 change)
{
    Vec3 unheld =
        vec3_scale(body_acceleration(&step->world->bodies, entry->body, step->tick.gravity), step->tick.duration);
    return (entry->constrained || entry->pushed) &&
           vec3_length_squared(vec3_sub(change, unheld)) > 1e-4f * vec3_length_squared(unheld) + 1e-12f;
}

static void fly_freely(const Integration *step, uint32_t body, SolverBodyResult *result)
{
    const BodySet *bodies = &step->world->bodies;
    Flight path = {.velocity = widen(bodies->motions.items[body].velocity)};
    FlightForces forces = {widen(body_acceleration(bodies, body, step->tick.gravity)),
                           bodies->settings.items[body].linear_damping};
    for (uint32_t i = 0; i < step->tick.substeps; i++)
        path = flight_step(path, forces, step->world->settings.integrator,
                           1 / step->world->settings.rate / step->tick.substeps);
    result->moved = narrow(path.position);
    result->velocity = narrow(path.velocity);
}

// Absurd forces must not put NaN in the world; a body that meets them stays put instead.
static bool is_sound(const SolverBodyResult *result)
{
    float sum = vec3_length_squared(result->velocity) + vec3_length_squared(result->angular_velocity) +
                vec3_length_squared(result->moved) + quat_dot(result->rotation, result->rotation);
    return sum < FLT_MAX;
}

static Vec3 within_speed_limit(Vec3 velocity)
{
    return vec3_min(vec3_max(velocity, vec3_splat(-MAX_SPEED)), vec3_splat(MAX_SPEED));
}

// A ball that begins to roll, or a pole to topple, is slow but not at rest. A pile's jitter would look the same.
static bool gathers_speed(const BodyTraits *traits, const Island *group, const BodyMotion *before,
                          const SolverBodyResult *after)
{
    const uint32_t most_bodies = 8;
    if (group->bodies > most_bodies)
        return false;
    float was = vec3_length(before->velocity) + vec3_length(before->angular_velocity) * traits->radius;
    float is = vec3_length(after->velocity) + vec3_length(after->angular_velocity) * traits->radius;
    return is > maxf(1.001f * was, 0.1f * still_when_free * traits->margin);
}

static void move_dynamic(const Integration *step, const SolverBody *entry)
{
    BodySet *bodies = &step->world->bodies;
    uint32_t body = entry->body;
    BodyMotion *motion = &bodies->motions.items[body];
    BodyTraits *traits = &bodies->traits.items[body];
    SolverBodyResult result = solver_result(&step->world->solve, entry);
    if (!is_sound(&result))
        result = (SolverBodyResult){.rotation = motion->rotation};
    bool held = was_held(step, entry, vec3_sub(result.velocity, motion->velocity));
    if (!entry->constrained && !entry->pushed && step->world->settings.integrator != CAROM_INTEGRATOR_EULER)
        fly_freely(step, body, &result);
    traits->flags = (traits->flags & ~BODY_CONSTRAINED) | (held ? BODY_CONSTRAINED : 0);
    *motion = (BodyMotion){dvec3_add(motion->center, widen(result.moved)), result.rotation,
                           within_speed_limit(result.velocity), within_speed_limit(result.angular_velocity)};
    bodies->travels.items[body].moved = result.moved;
    bodies->travels.items[body].angular_moved =
        shape_rotation_bound(body_shape(bodies, body), result.rotation, result.rotation_vector);

    float stirred = vec3_length(result.moved) + vec3_length(result.rotation_vector) * traits->radius;
    const Island *group = &step->world->solve.found.islands.items[entry->island];
    float still = (group->supported ? still_when_supported : still_when_free) * traits->margin * step->tick.duration;
    if (stirred >= still)
        traits->sleep_time = 0;
    else if (!gathers_speed(traits, group, &step->world->previous.items[body], &result))
        traits->sleep_time += step->tick.duration;
}

static void integrate_words(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const Integration *step = context;
    carom_world *world = step->world;
    bitset_each_in (body, &world->bodies.awake, begin, end) {
        world->previous.items[body] = world->bodies.motions.items[body];
        const SolverBody *entry = solver_body_of(&world->solve, body);
        if (entry)
            move_dynamic(step, entry);
        else if (body_has(&world->bodies, body, BODY_KINEMATIC))
            move_kinematic(step, body);
        forecast_travel(&world->bodies, body, &step->tick);
        if (fit_box(&world->bodies, body))
            bitset_add(&world->refitted, body);
    }
}

void integrate_bodies(carom_world *world, carom_jobs *jobs)
{
    BodySet *bodies = &world->bodies;
    array_reserve(&world->previous, bodies->traits.count);
    bitset_cover(&world->refitted, bodies->traits.count);
    jobs_for(jobs, bodies->awake.count, WORDS_A_JOB, integrate_words, &(Integration){world, tick_settings_of(world)});
    if (bodies->awake.count)
        memcpy(world->changed.items, bodies->awake.items, bodies->awake.count * sizeof *bodies->awake.items);
    bitset_each (body, &world->refitted)
        broad_phase_move(&world->broad, bodies, body);
    array_zero(&world->refitted);
}

const BodyMotion *motion_before(const carom_world *world, uint32_t body)
{
    bool stepped = body < world->solve.found.ends.count && world->solve.found.ends.items[body] != IMMOVABLE;
    return stepped ? &world->previous.items[body] : &world->bodies.motions.items[body];
}
