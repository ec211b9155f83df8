#include "dynamics/ccd/impact_solve.h"

enum { MAX_ITERATIONS = 128, PLAIN_FINAL_ITERATIONS = 4, JOINT_ROWS = 7 };

static float row_rate(const ImpactSystem *system, const ImpactRow *row)
{
    const ImpactBody *a = &system->bodies[row->a], *b = &system->bodies[row->b];
    return vec3_dot(row->direction, vec3_sub(b->velocity, a->velocity)) + vec3_dot(row->lever_a, a->angular_velocity) +
           vec3_dot(row->lever_b, b->angular_velocity);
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
    row.target = row.kind == ROW_LOCKED ? row.rate_before : 0;
    system->rows[system->row_count] = row;
    return &system->rows[system->row_count++];
}

typedef struct {
    uint32_t a, b;
    Vec3 arm_a, arm_b;
} ImpactPoint;

static ImpactRow *add_linear_row(ImpactSystem *system, ImpactRowKind kind, const ImpactPoint *at, Vec3 direction)
{
    return add_row(system, (ImpactRow){.kind = kind,
                                       .a = at->a,
                                       .b = at->b,
                                       .direction = direction,
                                       .lever_a = vec3_cross(direction, at->arm_a),
                                       .lever_b = vec3_cross(at->arm_b, direction)});
}

void impact_add_manifold(ImpactSystem *system, uint32_t a, uint32_t b, Vec3 offset, const LocalManifold *manifold,
                         float friction)
{
    Vec3 tangent = vec3_perpendicular(manifold->normal);
    for (uint32_t i = 0; i < manifold->count && system->row_count + 3 <= MAX_IMPACT_ROWS; i++) {
        ImpactPoint at = {a, b, vec3_add(manifold->points[i].position, offset), manifold->points[i].position};
        add_linear_row(system, ROW_NORMAL, &at, manifold->normal)->friction = friction;
        ImpactRow *first = add_linear_row(system, ROW_FRICTION, &at, tangent);
        ImpactRow *second = add_linear_row(system, ROW_FRICTION, &at, vec3_cross(manifold->normal, tangent));
        // With one mass for both, sliding friction ends up against the slip.
        first->mass = second->mass =
            first->mass > 0 && second->mass > 0 ? minf(first->mass, second->mass) : first->mass + second->mass;
    }
}

static ImpactRow *add_angular_row(ImpactSystem *system, ImpactRowKind kind, const ImpactPoint *at, Vec3 axis)
{
    return add_row(system,
                   (ImpactRow){.kind = kind, .a = at->a, .b = at->b, .lever_a = vec3_negate(axis), .lever_b = axis});
}

// A row's rate is b's against a's, and a joint's coordinate is a's against b's. So a row along the axis is an upper
// limit.
static void add_limit_row(ImpactSystem *system, const ImpactPoint *at, bool linear, Vec3 axis, float clearance)
{
    if (clearance < UNLIMITED / 2)
        (linear ? add_linear_row : add_angular_row)(system, ROW_LIMIT, at, axis)->target =
            -maxf(clearance, 0) / maxf(system->time_left, 1e-6f);
}

// Of a's frame in b's, counting whole turns as the solver last did.
static float twist_of(const Joint *joint, Quat relative)
{
    float within_turns = 2 * (float)arc_tangent(relative.x, relative.w), turn = 2 * (float)PI;
    return within_turns + turn * roundf((joint->angle - within_turns) / turn);
}

static void add_limits(ImpactSystem *system, const ImpactPoint *at, const Joint *joint, const Quat frames[2], Vec3 gap)
{
    Vec3 axis_a = mat3_from_rotation(frames[0]).x, axis = mat3_from_rotation(frames[1]).x;
    bool slides = joint->kind == CONSTRAINT_SLIDER;
    if (joint->flags & JOINT_LIMITED) {
        float value =
            slides ? -vec3_dot(gap, axis) : twist_of(joint, quat_multiply(quat_inverse(frames[1]), frames[0]));
        add_limit_row(system, at, slides, axis, joint->high - value);
        add_limit_row(system, at, slides, vec3_negate(axis), value - joint->low);
    }
    if (joint->kind == CONSTRAINT_LIMITED_BALL) {
        Vec3 swing = vec3_cross(axis, axis_a);
        add_limit_row(system, at, false, vec3_unit(swing),
                      joint->cone - (float)arc_tangent(vec3_length(swing), vec3_dot(axis, axis_a)));
    }
}

void impact_add_joint(ImpactSystem *system, uint32_t a, uint32_t b, Vec3 offset, const Joint *joint, Quat rotation_a,
                      Quat rotation_b)
{
    if (joint->kind == CONSTRAINT_SPRING || system->row_count + JOINT_ROWS > MAX_IMPACT_ROWS)
        return;
    ImpactPoint at = {a, b, quat_rotate(rotation_a, joint->frame_a.anchor),
                      quat_rotate(rotation_b, joint->frame_b.anchor)};
    Vec3 gap = vec3_sub(vec3_add(offset, at.arm_b), at.arm_a);
    at.arm_b = vec3_sub(at.arm_b, gap);
    if (joint->kind == CONSTRAINT_BAR) {
        add_linear_row(system, ROW_LOCKED, &at, vec3_unit(gap));
        return;
    }
    Quat frames[2] = {quat_multiply(rotation_a, joint->frame_a.rotation),
                      quat_multiply(rotation_b, joint->frame_b.rotation)};
    Mat3 axes = mat3_from_rotation(frames[1]);
    for (int axis = joint->kind == CONSTRAINT_SLIDER; axis < 3; axis++)
        add_linear_row(system, ROW_LOCKED, &at, mat3_column(axes, axis));
    bool locks_rotation =
        joint->kind == CONSTRAINT_FIXED || joint->kind == CONSTRAINT_HINGE || joint->kind == CONSTRAINT_SLIDER;
    for (int axis = joint->kind == CONSTRAINT_HINGE; axis < 3 && locks_rotation; axis++)
        add_angular_row(system, ROW_LOCKED, &at, mat3_column(axes, axis));
    if (joint->kind != CONSTRAINT_BALL && joint->kind != CONSTRAINT_FIXED)
        add_limits(system, &at, joint, frames, gap);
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

static float solve_row(ImpactSystem *system, ImpactRow *row)
{
    float wanted = wanted_impulse(system, row);
    return set_impulse(system, row, row->kind == ROW_LOCKED ? wanted : maxf(wanted, 0));
}

static float solve_point(ImpactSystem *system, ImpactRow *rows)
{
    float change = solve_row(system, rows);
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
    for (ImpactRow *row = system->rows; row < system->rows + system->row_count; row += row->kind == ROW_NORMAL ? 3 : 1)
        change = maxf(change, row->kind == ROW_NORMAL ? solve_point(system, row) : solve_row(system, row));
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
    float tolerance = 1e-5f * impact_approach_speed(system);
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

Vec3 impact_impulse(const ImpactSystem *system, uint32_t begin, uint32_t end)
{
    assert(begin <= end && end <= system->row_count);
    Vec3 total = {0};
    for (uint32_t i = begin; i < end; i++)
        total = vec3_add_scaled(total, system->rows[i].direction, system->rows[i].impulse);
    return total;
}
