#include "dynamics/ccd/impact_solve.h"

enum { MAX_SWEEPS = 128, SETTLING_SWEEPS = 4, JOINT_ROWS = 7 };

static float row_rate(const ImpactSystem *hit, const ImpactRow *row)
{
    const ImpactBody *a = &hit->bodies[row->a], *b = &hit->bodies[row->b];
    return vec3_dot(row->direction, vec3_sub(b->velocity, a->velocity)) + vec3_dot(row->lever_a, a->angular_velocity) +
           vec3_dot(row->lever_b, b->angular_velocity);
}

static ImpactRow *add_row(ImpactSystem *hit, ImpactRow row)
{
    const ImpactBody *a = &hit->bodies[row.a], *b = &hit->bodies[row.b];
    row.angular_response_a = mat3_apply(a->inverse_inertia, row.lever_a);
    row.angular_response_b = mat3_apply(b->inverse_inertia, row.lever_b);
    float response = vec3_dot(vec3_multiply(vec3_add(a->inverse_mass, b->inverse_mass), row.direction), row.direction) +
                     vec3_dot(row.angular_response_a, row.lever_a) + vec3_dot(row.angular_response_b, row.lever_b);
    row.mass = response > 1e-30f ? 1 / response : 0;
    row.rate_before = row_rate(hit, &row);
    row.target = row.kind == ROW_HELD ? row.rate_before : 0;
    hit->rows[hit->row_count] = row;
    return &hit->rows[hit->row_count++];
}

typedef struct {
    uint32_t a, b;
    Vec3 arm_a, arm_b;
} ImpactPoint;

static ImpactRow *add_linear_row(ImpactSystem *hit, ImpactRowKind kind, const ImpactPoint *at, Vec3 direction)
{
    return add_row(hit, (ImpactRow){.kind = kind,
                                    .a = at->a,
                                    .b = at->b,
                                    .direction = direction,
                                    .lever_a = vec3_cross(direction, at->arm_a),
                                    .lever_b = vec3_cross(at->arm_b, direction)});
}

void impact_add_manifold(ImpactSystem *hit, uint32_t a, uint32_t b, Vec3 offset, const LocalManifold *contact_manifold,
                         float friction)
{
    Vec3 tangent = vec3_perpendicular(contact_manifold->normal);
    for (uint32_t i = 0; i < contact_manifold->count && hit->row_count + 3 <= MAX_IMPACT_ROWS; i++) {
        ImpactPoint at = {a, b, vec3_add(contact_manifold->points[i].position, offset),
                          contact_manifold->points[i].position};
        add_linear_row(hit, ROW_NORMAL, &at, contact_manifold->normal)->friction = friction;
        ImpactRow *first = add_linear_row(hit, ROW_FRICTION, &at, tangent);
        ImpactRow *second = add_linear_row(hit, ROW_FRICTION, &at, vec3_cross(contact_manifold->normal, tangent));
        // With one mass for both, sliding friction ends up against the slip.
        first->mass = second->mass =
            first->mass > 0 && second->mass > 0 ? minf(first->mass, second->mass) : first->mass + second->mass;
    }
}

static ImpactRow *add_angular_row(ImpactSystem *hit, ImpactRowKind kind, const ImpactPoint *at, Vec3 axis)
{
    return add_row(hit,
                   (ImpactRow){.kind = kind, .a = at->a, .b = at->b, .lever_a = vec3_negate(axis), .lever_b = axis});
}

// A row's rate is of b against a, and a joint's coordinate of a against b, so one along the axis stops it rising.
static void add_stop(ImpactSystem *hit, const ImpactPoint *at, bool linear, Vec3 axis, float clearance)
{
    if (clearance < UNLIMITED / 2)
        (linear ? add_linear_row : add_angular_row)(hit, ROW_STOP, at, axis)->target =
            -maxf(clearance, 0) / maxf(hit->time_left, 1e-6f);
}

// Of a's frame in b's, counting whole turns as the solver last did.
static float twist_of(const Joint *constraint, Quat relative)
{
    float within_turns = 2 * (float)arc_tangent(relative.x, relative.w), turn = 2 * (float)PI;
    return within_turns + turn * roundf((constraint->angle - within_turns) / turn);
}

static void add_limits(ImpactSystem *hit, const ImpactPoint *at, const Joint *constraint, const Quat frames[2],
                       Vec3 gap)
{
    Vec3 axis_a = mat3_from_rotation(frames[0]).x, axis = mat3_from_rotation(frames[1]).x;
    bool slides = constraint->kind == CONSTRAINT_SLIDER;
    if (constraint->flags & JOINT_LIMITED) {
        float value =
            slides ? -vec3_dot(gap, axis) : twist_of(constraint, quat_multiply(quat_inverse(frames[1]), frames[0]));
        add_stop(hit, at, slides, axis, constraint->high - value);
        add_stop(hit, at, slides, vec3_negate(axis), value - constraint->low);
    }
    if (constraint->kind == CONSTRAINT_LIMITED_BALL) {
        Vec3 swing = vec3_cross(axis, axis_a);
        add_stop(hit, at, false, vec3_unit(swing),
                 constraint->cone - (float)arc_tangent(vec3_length(swing), vec3_dot(axis, axis_a)));
    }
}

void impact_add_joint(ImpactSystem *hit, uint32_t a, uint32_t b, Vec3 offset, const Joint *constraint, Quat rotation_a,
                      Quat rotation_b)
{
    if (constraint->kind == CONSTRAINT_SPRING || hit->row_count + JOINT_ROWS > MAX_IMPACT_ROWS)
        return;
    ImpactPoint at = {a, b, quat_rotate(rotation_a, constraint->frame_a.anchor),
                      quat_rotate(rotation_b, constraint->frame_b.anchor)};
    Vec3 gap = vec3_sub(vec3_add(offset, at.arm_b), at.arm_a);
    at.arm_b = vec3_sub(at.arm_b, gap);
    if (constraint->kind == CONSTRAINT_BAR) {
        add_linear_row(hit, ROW_HELD, &at, vec3_unit(gap));
        return;
    }
    Quat frames[2] = {quat_multiply(rotation_a, constraint->frame_a.rotation),
                      quat_multiply(rotation_b, constraint->frame_b.rotation)};
    Mat3 axes = mat3_from_rotation(frames[1]);
    for (int axis = constraint->kind == CONSTRAINT_SLIDER; axis < 3; axis++)
        add_linear_row(hit, ROW_HELD, &at, mat3_column(axes, axis));
    for (int axis = constraint->kind == CONSTRAINT_HINGE; axis < 3 && constraint->kind >= CONSTRAINT_FIXED; axis++)
        add_angular_row(hit, ROW_HELD, &at, mat3_column(axes, axis));
    if (constraint->kind != CONSTRAINT_BALL && constraint->kind != CONSTRAINT_FIXED)
        add_limits(hit, &at, constraint, frames, gap);
}

// Returns by how much the row's rate changed.
static float set_impulse(ImpactSystem *hit, ImpactRow *row, float impulse)
{
    ImpactBody *a = &hit->bodies[row->a], *b = &hit->bodies[row->b];
    float step = impulse - row->impulse;
    row->impulse = impulse;
    a->velocity = vec3_add_scaled(a->velocity, vec3_multiply(a->inverse_mass, row->direction), -step);
    b->velocity = vec3_add_scaled(b->velocity, vec3_multiply(b->inverse_mass, row->direction), step);
    a->angular_velocity = vec3_add_scaled(a->angular_velocity, row->angular_response_a, step);
    b->angular_velocity = vec3_add_scaled(b->angular_velocity, row->angular_response_b, step);
    return row->mass > 0 ? fabsf(step) / row->mass : 0;
}

static float wanted_impulse(const ImpactSystem *hit, const ImpactRow *row)
{
    return row->impulse + row->mass * (row->target - row_rate(hit, row));
}

static float solve_row(ImpactSystem *hit, ImpactRow *row)
{
    float wanted = wanted_impulse(hit, row);
    return set_impulse(hit, row, row->kind == ROW_HELD ? wanted : maxf(wanted, 0));
}

static float solve_point(ImpactSystem *hit, ImpactRow *rows)
{
    float change = solve_row(hit, rows);
    float first = wanted_impulse(hit, rows + 1), second = wanted_impulse(hit, rows + 2);
    float limit = rows->friction * rows->impulse, length = sqrtf(first * first + second * second);
    float factor = length > limit ? limit / length : 1;
    change += set_impulse(hit, rows + 1, first * factor);
    return change + set_impulse(hit, rows + 2, second * factor);
}

static void copy_impulses(const ImpactSystem *hit, float *impulses)
{
    for (uint32_t i = 0; i < hit->row_count; i++)
        impulses[i] = hit->rows[i].impulse;
}

// Projected Gauss-Seidel. Returns the most by which a row's rate changed.
static float sweep_once(ImpactSystem *hit)
{
    float change = 0;
    for (ImpactRow *row = hit->rows; row < hit->rows + hit->row_count; row += row->kind == ROW_NORMAL ? 3 : 1)
        change = maxf(change, row->kind == ROW_NORMAL ? solve_point(hit, row) : solve_row(hit, row));
    return change;
}

// Sweeps alone would need as many rounds as a heavy body outweighs the light one that stops it. So between them the
// impulses run on along a conjugate direction (Silcowitz-Hansen, Niebe and Erleben, 2010).
static void sweep_rows(ImpactSystem *hit, float tolerance)
{
    float before[MAX_IMPACT_ROWS] = {0}, heading[MAX_IMPACT_ROWS] = {0}, last_progress = 0;
    for (int sweep = 1;; sweep++) {
        copy_impulses(hit, before);
        if (sweep_once(hit) <= tolerance || sweep == MAX_SWEEPS)
            return;
        float progress = 0;
        for (uint32_t i = 0; i < hit->row_count; i++)
            progress += (hit->rows[i].impulse - before[i]) * (hit->rows[i].impulse - before[i]);
        float kept = progress < last_progress && sweep < MAX_SWEEPS - SETTLING_SWEEPS ? progress / last_progress : 0;
        for (uint32_t i = 0; i < hit->row_count; i++) {
            float step = hit->rows[i].impulse - before[i];
            set_impulse(hit, &hit->rows[i], hit->rows[i].impulse + kept * heading[i]);
            heading[i] = kept * heading[i] + step;
        }
        last_progress = progress;
    }
}

float impact_approach_speed(const ImpactSystem *hit)
{
    float fastest = 0;
    for (uint32_t i = 0; i < hit->impact_pair_rows; i += 3)
        fastest = maxf(fastest, -hit->rows[i].rate_before);
    return fastest;
}

// An impulse's work is its size times the mean of the rates before and after, even against a kinematic body.
static float energy_gained(const ImpactSystem *hit)
{
    float work = 0;
    for (const ImpactRow *row = hit->rows; row < hit->rows + hit->row_count; row++)
        work += row->impulse * (row->rate_before + row_rate(hit, row)) / 2;
    return work;
}

static void blend_impulses(ImpactSystem *hit, const float *from, const float *to, float fraction)
{
    for (uint32_t i = 0; i < hit->row_count; i++)
        set_impulse(hit, &hit->rows[i], from[i] + (to[i] - from[i]) * fraction);
}

void impact_solve(ImpactSystem *hit, float restitution)
{
    float tolerance = 1e-5f * impact_approach_speed(hit);
    sweep_rows(hit, tolerance);
    if (restitution == 0)
        return;
    float lost = -energy_gained(hit), plastic[MAX_IMPACT_ROWS] = {0}, elastic[MAX_IMPACT_ROWS] = {0};
    copy_impulses(hit, plastic);
    for (uint32_t i = 0; i < hit->impact_pair_rows; i += 3)
        hit->rows[i].target = maxf(0, -restitution * hit->rows[i].rate_before);
    sweep_rows(hit, tolerance);

    // With friction, Newton's rule can add energy (Kane, 1984). The rebound is then cut back until it does not.
    if (energy_gained(hit) <= 1e-5f * lost)
        return;
    copy_impulses(hit, elastic);
    float fraction = 0;
    for (int halving = 1; halving <= 12; halving++) {
        float trial = fraction + 1.0f / (float)(1 << halving);
        blend_impulses(hit, plastic, elastic, trial);
        fraction = energy_gained(hit) > 0 ? fraction : trial;
    }
    blend_impulses(hit, plastic, elastic, fraction);
}

Vec3 impact_impulse(const ImpactSystem *hit, uint32_t begin, uint32_t end)
{
    Vec3 total = {0};
    for (uint32_t i = begin; i < end; i++)
        total = vec3_add_scaled(total, hit->rows[i].direction, hit->rows[i].impulse);
    return total;
}
