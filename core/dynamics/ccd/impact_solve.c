#include "dynamics/ccd/impact_solve.h"

enum { MAX_ITERATIONS = 128, PLAIN_FINAL_ITERATIONS = 4, ENERGY_HALVINGS = 12 };

// In shares of the speed of approach. Among other bodies, the solver takes what is left in the next tick.
#define PAIR_TOLERANCE 1e-5f
#define SUPPORTED_TOLERANCE 2e-3f

// A gain of under this share of the energy that the impact would lose with no rebound is rounding.
#define ENERGY_ROUNDING 1e-5f

// What a solve changes: each body's linear and angular velocity, and then each point's impulses.
typedef struct {
    Float4 at[2 * MAX_IMPACT_BODIES + MAX_IMPACT_POINTS];
} Unknowns;

static uint32_t unknown_count(const ImpactSystem *system)
{
    return 2 * system->body_count + system->point_count;
}

static Float4 rates_along(Vec3x4 rows, Float4 velocity)
{
    return rows.x * velocity[0] + rows.y * velocity[1] + rows.z * velocity[2];
}

// Each of `a` and `b` is a linear and an angular velocity.
static Float4 rates_of(const ImpactPoint *point, const Float4 *a, const Float4 *b)
{
    return rates_along(point->direction, b[0] - a[0]) + rates_along(point->lever_a, a[1]) +
           rates_along(point->lever_b, b[1]);
}

static Float4 point_rates(const ImpactPoint *point, const Unknowns *state)
{
    return rates_of(point, &state->at[(size_t)2 * point->a], &state->at[(size_t)2 * point->b]) + point->surface_speed;
}

static void set_responses(ImpactPoint *point, const ImpactBody *a, const ImpactBody *b)
{
    for (int row = 0; row < 3; row++) {
        Vec3 direction = vec3x4_lane(point->direction, row);
        Float4 *responses = point->responses[row];
        responses[0] = -float4_of(vec3_multiply(a->inverse_mass, direction));
        responses[1] = float4_of(mat3_apply(a->inverse_inertia, vec3x4_lane(point->lever_a, row)));
        responses[2] = float4_of(vec3_multiply(b->inverse_mass, direction));
        responses[3] = float4_of(mat3_apply(b->inverse_inertia, vec3x4_lane(point->lever_b, row)));
        Float4 coupling = rates_of(point, responses, responses + 2);
        point->inverse_mass[row] = coupling[row];
        if (row == 0)
            point->normal_coupling = coupling;
    }
    // With one mass for both, sliding friction ends up against the slip.
    point->inverse_mass[1] = point->inverse_mass[2] = maxf(point->inverse_mass[1], point->inverse_mass[2]);
    point->inverse_mass[3] = 0;
    Float4 least = float4_splat(1e-30f);
    point->mass = float4_select(point->inverse_mass > least, 1 / float4_max(point->inverse_mass, least), (Float4){0});
}

void impact_add_manifold(ImpactSystem *system, uint32_t a, uint32_t b, Vec3 offset, const LocalManifold *manifold,
                         float friction, Vec3 surface_velocity)
{
    assert(a < system->body_count && b < system->body_count);
    const ImpactBody *of_a = &system->bodies[a], *of_b = &system->bodies[b];
    const Float4 velocities[] = {float4_of(of_a->velocity), float4_of(of_a->angular_velocity),
                                 float4_of(of_b->velocity), float4_of(of_b->angular_velocity)};
    Vec3 tangent = vec3_perpendicular(manifold->normal);
    Vec3x4 direction = vec3x4_gather(float4_of(manifold->normal), float4_of(tangent),
                                     float4_of(vec3_cross(manifold->normal, tangent)), (Float4){0});
    for (uint32_t i = 0; i < manifold->count && system->point_count < MAX_IMPACT_POINTS; i++) {
        ImpactPoint *point = &system->points[system->point_count++];
        Vec3 arm = manifold->points[i].position;
        point->a = a;
        point->b = b;
        point->direction = direction;
        point->lever_a = vec3x4_cross(direction, vec3x4_splat(vec3_add(arm, offset)));
        point->lever_b = vec3x4_cross(vec3x4_splat(arm), direction);
        point->surface_speed = rates_along(direction, float4_of(surface_velocity)) * (Float4){0, 1, 1, 0};
        point->rate_before = rates_of(point, velocities, velocities + 2) + point->surface_speed;
        point->target = point->impulse = (Float4){0};
        point->friction = friction;
        set_responses(point, of_a, of_b);
    }
}

// The normal row, and then friction within the cone that this leaves. Returns by how much the rates changed.
static float solve_point(const ImpactPoint *point, Float4 *impulse, Unknowns *state)
{
    Float4 lacking = point->target - point_rates(point, state), before = *impulse;
    float normal = maxf(before[0] + point->mass[0] * lacking[0], 0);
    Float4 wanted = before + point->mass * (lacking - point->normal_coupling * (normal - before[0]));
    float limit = point->friction * normal, squared = wanted[1] * wanted[1] + wanted[2] * wanted[2];
    if (squared > limit * limit)
        wanted *= limit / sqrtf(squared);
    wanted[0] = normal;
    *impulse = wanted;
    Float4 step = wanted - before;
    Float4 *velocities[] = {&state->at[(size_t)2 * point->a], &state->at[(size_t)2 * point->b]};
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        velocities[k / 2][k % 2] +=
            point->responses[0][k] * step[0] + point->responses[1][k] * step[1] + point->responses[2][k] * step[2];
    Float4 change = float4_abs(step) * point->inverse_mass;
    return change[0] + change[1] + change[2];
}

// Projected Gauss-Seidel alone needs about as many iterations as the mass ratio. So between iterations the unknowns
// move on along a conjugate direction: the nonsmooth nonlinear conjugate gradient method (Silcowitz-Hansen, Niebe and
// Erleben, 2010).
static void iterate(const ImpactSystem *system, Unknowns *state, float tolerance)
{
    uint32_t count = unknown_count(system), first_impulse = count - system->point_count;
    Unknowns before, heading;
    memcpy(before.at, state->at, count * sizeof(Float4));
    memset(heading.at, 0, count * sizeof(Float4));
    float last_progress = 0;
    for (int iteration = 1;; iteration++) {
        float change = 0;
        Float4 squares = {0};
        for (uint32_t i = first_impulse; i < count; i++) {
            change = maxf(change, solve_point(&system->points[i - first_impulse], &state->at[i], state));
            squares += (state->at[i] - before.at[i]) * (state->at[i] - before.at[i]);
        }
        if (change <= tolerance || iteration == MAX_ITERATIONS)
            return;
        float progress = squares[0] + squares[1] + squares[2];
        bool leaps = progress < last_progress && iteration < MAX_ITERATIONS - PLAIN_FINAL_ITERATIONS;
        float kept = leaps ? progress / last_progress : 0;
        for (uint32_t i = 0; i < count; i++) {
            Float4 leap = heading.at[i] * kept;
            heading.at[i] = leap + (state->at[i] - before.at[i]);
            before.at[i] = state->at[i] += leap;
        }
        last_progress = progress;
    }
}

float impact_approach_speed(const ImpactSystem *system)
{
    float fastest = 0;
    for (uint32_t i = 0; i < system->pair_points; i++)
        fastest = maxf(fastest, -system->points[i].rate_before[0]);
    return fastest;
}

// The work of the impulses: Σ λ (Ċ_before + Ċ_after) / 2. That holds against a kinematic body too.
static float energy_gained(const ImpactSystem *system, const Unknowns *state)
{
    Float4 work = {0};
    for (uint32_t i = 0; i < system->point_count; i++) {
        const ImpactPoint *point = &system->points[i];
        work += state->at[2 * system->body_count + i] * (point->rate_before + point_rates(point, state));
    }
    return (work[0] + work[1] + work[2]) / 2;
}

static void blend(const ImpactSystem *system, const Unknowns *from, const Unknowns *to, float fraction, Unknowns *state)
{
    for (uint32_t i = 0; i < unknown_count(system); i++)
        state->at[i] = from->at[i] + (to->at[i] - from->at[i]) * fraction;
}

// By Newton's rule, each of the pair's points parts at `restitution` times the speed at which it closed. With friction
// that can add energy (Kane, 1984). The rebound is then cut back until it does not.
static void rebound(ImpactSystem *system, Unknowns *state, float restitution, float tolerance)
{
    Unknowns plastic, elastic;
    memcpy(plastic.at, state->at, unknown_count(system) * sizeof(Float4));
    for (uint32_t i = 0; i < system->pair_points; i++)
        system->points[i].target[0] = maxf(0, -restitution * system->points[i].rate_before[0]);
    iterate(system, state, tolerance);
    if (energy_gained(system, state) <= -ENERGY_ROUNDING * energy_gained(system, &plastic))
        return;
    memcpy(elastic.at, state->at, unknown_count(system) * sizeof(Float4));
    float fraction = 0;
    for (int halving = 1; halving <= ENERGY_HALVINGS; halving++) {
        float trial = fraction + 1.0f / (float)(1 << halving);
        blend(system, &plastic, &elastic, trial, state);
        fraction = energy_gained(system, state) > 0 ? fraction : trial;
    }
    blend(system, &plastic, &elastic, fraction, state);
}

// First solves for no rebound.
void impact_solve(ImpactSystem *system, float restitution)
{
    assert(restitution >= 0 && restitution <= 1);
    assert(system->pair_points <= system->point_count);
    Unknowns state;
    Float4 *velocity = state.at, *impulses = state.at + (size_t)2 * system->body_count;
    for (const ImpactBody *body = system->bodies; body < system->bodies + system->body_count; body++) {
        *velocity++ = float4_of(body->velocity);
        *velocity++ = float4_of(body->angular_velocity);
    }
    memset(impulses, 0, system->point_count * sizeof *impulses);
    float tolerance = (system->point_count > system->pair_points ? SUPPORTED_TOLERANCE : PAIR_TOLERANCE) *
                      impact_approach_speed(system);
    iterate(system, &state, tolerance);
    if (restitution > 0)
        rebound(system, &state, restitution, tolerance);
    velocity = state.at;
    for (ImpactBody *body = system->bodies; body < system->bodies + system->body_count; body++) {
        body->velocity = vec3_of(*velocity++);
        body->angular_velocity = vec3_of(*velocity++);
    }
    for (uint32_t i = 0; i < system->point_count; i++)
        system->points[i].impulse = impulses[i];
}
