#include "dynamics/ccd/impact_solve.h"

enum { MAX_ITERATIONS = 128, PLAIN_FINAL_ITERATIONS = 4 };

// In shares of the speed of approach. Among other bodies, the solver takes what is left in the next tick.
#define PAIR_TOLERANCE 1e-5f
#define SUPPORTED_TOLERANCE 2e-3f

static float row_rate(const ImpactSystem *system, const ImpactRow *row)
{
    const ImpactBody *a = &system->bodies[row->a], *b = &system->bodies[row->b];
    return vec3_dot(row->direction, vec3_sub(b->velocity, a->velocity)) + vec3_dot(row->lever_a, a->angular_velocity) +
           vec3_dot(row->lever_b, b->angular_velocity) + row->surface_speed;
}

static ImpactRow *add_row(ImpactSystem *system, ImpactRow row)
{
    assert(system->row_count < MAX_IMPACT_ROWS);
    assert(row.a < system->body_count && row.b < system->body_count);
    const ImpactBody *a = &system->bodies[row.a], *b = &system->bodies[row.b];
    row.angular_response_a = mat3_apply(a->inverse_inertia, row.lever_a);
    row.angular_response_b = mat3_apply(b->inverse_inertia, row.lever_b);
    float inverse_mass =
        vec3_dot(vec3_multiply(vec3_add(a->inverse_mass, b->inverse_mass), row.direction), row.direction) +
        vec3_dot(row.angular_response_a, row.lever_a) + vec3_dot(row.angular_response_b, row.lever_b);
    row.mass = inverse_mass > 1e-30f ? 1 / inverse_mass : 0;
    row.rate_before = row_rate(system, &row);
    system->rows[system->row_count] = row;
    return &system->rows[system->row_count++];
}

typedef struct {
    uint32_t a, b;
    Vec3 arm_a, arm_b;
} ImpactPoint;

static ImpactRow *add_linear_row(ImpactSystem *system, const ImpactPoint *at, Vec3 direction)
{
    return add_row(system, (ImpactRow){.a = at->a,
                                       .b = at->b,
                                       .direction = direction,
                                       .lever_a = vec3_cross(direction, at->arm_a),
                                       .lever_b = vec3_cross(at->arm_b, direction)});
}

void impact_add_manifold(ImpactSystem *system, uint32_t a, uint32_t b, Vec3 offset, const LocalManifold *manifold,
                         float friction, Vec3 surface_velocity)
{
    Vec3 tangent = vec3_perpendicular(manifold->normal);
    for (uint32_t i = 0; i < manifold->count && system->row_count + 3 <= MAX_IMPACT_ROWS; i++) {
        ImpactPoint at = {a, b, vec3_add(manifold->points[i].position, offset), manifold->points[i].position};
        add_linear_row(system, &at, manifold->normal)->friction = friction;
        ImpactRow *first = add_linear_row(system, &at, tangent);
        ImpactRow *second = add_linear_row(system, &at, vec3_cross(manifold->normal, tangent));
        for (ImpactRow *row = first; row <= second; row++) {
            row->surface_speed = vec3_dot(surface_velocity, row->direction);
            row->rate_before += row->surface_speed;
        }
        // With one mass for both, sliding friction ends up against the slip.
        first->mass = second->mass =
            first->mass > 0 && second->mass > 0 ? minf(first->mass, second->mass) : first->mass + second->mass;
    }
}

// Returns by how much the row's rate changed.
static float set_impulse(ImpactSystem *system, ImpactRow *row, float impulse)
{
    ImpactBody *a = &system->bodies[row->a], *b = &system->bodies[row->b];
    float step = impulse - row->impulse;
    row->impulse = impulse;
    a->velocity = vec3_add_scaled(a->velocity, vec3_multiply(a->inverse_mass, row->direction), -step);
    b->velocity = vec3_add_scaled(b->velocity, vec3_multiply(b->inverse_mass, row->direction), step);
    a->angular_velocity = vec3_add_scaled(a->angular_velocity, row->angular_response_a, step);
    b->angular_velocity = vec3_add_scaled(b->angular_velocity, row->angular_response_b, step);
    return row->mass > 0 ? fabsf(step) / row->mass : 0;
}

static float wanted_impulse(const ImpactSystem *system, const ImpactRow *row)
{
    return row->impulse + row->mass * (row->target - row_rate(system, row));
}

static float solve_point(ImpactSystem *system, ImpactRow *rows)
{
    float change = set_impulse(system, rows, maxf(wanted_impulse(system, rows), 0));
    float first = wanted_impulse(system, rows + 1), second = wanted_impulse(system, rows + 2);
    float limit = rows->friction * rows->impulse, length = sqrtf(first * first + second * second);
    float factor = length > limit ? limit / length : 1;
    change += set_impulse(system, rows + 1, first * factor);
    return change + set_impulse(system, rows + 2, second * factor);
}

static void copy_impulses(const ImpactSystem *system, float *impulses)
{
    for (uint32_t i = 0; i < system->row_count; i++)
        impulses[i] = system->rows[i].impulse;
}

// Projected Gauss-Seidel. Returns the most by which a row's rate changed.
static float iterate_once(ImpactSystem *system)
{
    float change = 0;
    for (ImpactRow *row = system->rows; row < system->rows + system->row_count; row += 3)
        change = maxf(change, solve_point(system, row));
    return change;
}

// Gauss-Seidel alone needs about as many iterations as the mass ratio. So between iterations the impulses move on along
// a conjugate direction: the nonsmooth nonlinear conjugate gradient method (Silcowitz-Hansen, Niebe and Erleben, 2010).
static void iterate_rows(ImpactSystem *system, float tolerance)
{
    float before[MAX_IMPACT_ROWS] = {0}, heading[MAX_IMPACT_ROWS] = {0}, last_progress = 0;
    for (int iteration = 1;; iteration++) {
        copy_impulses(system, before);
        if (iterate_once(system) <= tolerance || iteration == MAX_ITERATIONS)
            return;
        float progress = 0;
        for (uint32_t i = 0; i < system->row_count; i++)
            progress += (system->rows[i].impulse - before[i]) * (system->rows[i].impulse - before[i]);
        float kept = progress < last_progress && iteration < MAX_ITERATIONS - PLAIN_FINAL_ITERATIONS
                         ? progress / last_progress
                         : 0;
        for (uint32_t i = 0; i < system->row_count; i++) {
            float step = system->rows[i].impulse - before[i];
            set_impulse(system, &system->rows[i], system->rows[i].impulse + kept * heading[i]);
            heading[i] = kept * heading[i] + step;
        }
        last_progress = progress;
    }
}

float impact_approach_speed(const ImpactSystem *system)
{
    float fastest = 0;
    for (uint32_t i = 0; i < system->impact_pair_rows; i += 3)
        fastest = maxf(fastest, -system->rows[i].rate_before);
    return fastest;
}

// The work of the impulses: Σ λ (Ċ_before + Ċ_after) / 2. That holds against a kinematic body too.
static float energy_gained(const ImpactSystem *system)
{
    float work = 0;
    for (const ImpactRow *row = system->rows; row < system->rows + system->row_count; row++)
        work += row->impulse * (row->rate_before + row_rate(system, row)) / 2;
    return work;
}

static void blend_impulses(ImpactSystem *system, const float *from, const float *to, float fraction)
{
    for (uint32_t i = 0; i < system->row_count; i++)
        set_impulse(system, &system->rows[i], from[i] + (to[i] - from[i]) * fraction);
}

// First solves for no rebound. Then, by Newton's rule, it asks each of the pair's points to part at `restitution` times
// the speed at which it closed.
void impact_solve(ImpactSystem *system, float restitution)
{
    assert(restitution >= 0 && restitution <= 1);
    assert(system->impact_pair_rows % 3 == 0 && system->impact_pair_rows <= system->row_count);
    float tolerance = (system->row_count > system->impact_pair_rows ? SUPPORTED_TOLERANCE : PAIR_TOLERANCE) *
                      impact_approach_speed(system);
    iterate_rows(system, tolerance);
    if (restitution == 0)
        return;
    float lost = -energy_gained(system), plastic[MAX_IMPACT_ROWS] = {0}, elastic[MAX_IMPACT_ROWS] = {0};
    copy_impulses(system, plastic);
    for (uint32_t i = 0; i < system->impact_pair_rows; i += 3)
        system->rows[i].target = maxf(0, -restitution * system->rows[i].rate_before);
    iterate_rows(system, tolerance);

    // With friction, Newton's rule can add energy (Kane, 1984). The rebound is then cut back until it does not.
    if (energy_gained(system) <= 1e-5f * lost)
        return;
    copy_impulses(system, elastic);
    float fraction = 0;
    for (int halving = 1; halving <= 12; halving++) {
        float trial = fraction + 1.0f / (float)(1 << halving);
        blend_impulses(system, plastic, elastic, trial);
        fraction = energy_gained(system) > 0 ? fraction : trial;
    }
    blend_impulses(system, plastic, elastic, fraction);
}
