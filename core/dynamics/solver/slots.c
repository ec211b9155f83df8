// Copies bodies into the solver's rows, reads the results back, and lets soft bodies read and push them meanwhile.
#include "dynamics/bodies/inertia.h"
#include "dynamics/solver/solver.h"
#include "math/screw.h"

enum { PREFETCHED_SLOTS = 4 };

static const MotionRow undamped = {{1, 1, 1}, {1, 1, 1}, {0}};

static Mat3 inverse_root_matrix(const InertiaRow *row)
{
    return (Mat3){{row->xx, row->xy, row->zx}, {row->xy, row->yy, row->yz}, {row->zx, row->yz, row->zz}};
}

static void load_kinematic_proxy(const BodyRows *rows, uint32_t slot, const BodyMotion *motion)
{
    rows->velocities[slot] = (MotionRow){.linear = motion->velocity, .spin = motion->angular_velocity};
    rows->gains[slot] = (MotionRow){0};
    rows->decays[slot] = undamped;
    rows->inverse_root_inertias[slot] = (InertiaRow){.xx = 1, .yy = 1, .zz = 1};
    rows->placements[slot] = (PlacementRow){.rotation = motion->rotation};
    rows->principals[slot] = (PrincipalRow){.principal_rotation = quat_identity(), .inverse_root_inertia = {1, 1, 1}};
}

// Damping is implicit: v / (1 + h c), for the damping coefficient c.
static void load_drives(const BodyRows *rows, uint32_t slot, const BodySettings *settings, float substep)
{
    Vec3 torque = vec3_add(narrow(settings->torque), settings->pull_torque);
    rows->gains[slot].spin =
        vec3_scale(mat3_apply(inverse_root_matrix(&rows->inverse_root_inertias[slot]), torque), substep);
    rows->decays[slot].linear = vec3_splat(1 / (1 + substep * (float)settings->linear_damping));
    rows->decays[slot].spin = vec3_splat(1 / (1 + substep * (float)settings->angular_damping));
}

static void load_dynamic(const Solver *solver, const SolverBody *solver_body)
{
    assert(body_has(solver->data.bodies, solver_body->body, BODY_DYNAMIC));
    const BodySet *bodies = solver->data.bodies;
    const BodyRows *rows = &solver->data.rows;
    uint32_t body = solver_body->body, slot = solver_body->slot;
    const BodyMotion *motion = &bodies->motions.items[body];
    float substep = solver->data.classes[solver_body->solve_class].substep;
    Vec3 spin;
    Mat3 root = body_inverse_root_and_spin(bodies, body, &spin);
    rows->velocities[slot] = (MotionRow){.linear = motion->velocity, .spin = spin};
    rows->gains[slot] =
        (MotionRow){.linear = vec3_scale(body_acceleration(bodies, body, solver->tick.gravity), substep)};
    rows->decays[slot] = undamped;
    rows->inverse_root_inertias[slot] = (InertiaRow){root.x.x, root.y.y, root.z.z, root.x.y, root.y.z, root.z.x, 1, 0};
    rows->placements[slot] = (PlacementRow){motion->rotation, body_inverse_mass(bodies, body), 0};
    if (solver_body->gyroscopic)
        rows->principals[slot] = (PrincipalRow){body_shape(bodies, body)->principal_rotation,
                                                bodies->traits.items[body].inverse_root_inertia, 0};
    if (body_has(bodies, body, BODY_HAS_EXTRAS))
        load_drives(rows, slot, &bodies->settings.items[body], substep);
    if (solver_body->half_kicks)
        rows->gains[slot] = (MotionRow){.linear = vec3_scale(rows->gains[slot].linear, 0.5f),
                                        .spin = vec3_scale(rows->gains[slot].spin, 0.5f)};
}

void solver_load_slots(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    assert(end <= ((const Solver *)context)->plan.solver_bodies.count);
    (void)worker;
    const Solver *solver = context;
    const SolverBody *solver_bodies = solver->island_set.solver_bodies.items;
    memset(solver->data.rows.moves + begin, 0, (end - begin) * sizeof(MotionRow));
    for (uint32_t slot = begin; slot < end; slot++) {
        uint32_t later = solver->plan.solver_bodies.items[minu(slot + PREFETCHED_SLOTS, end - 1)];
        if (later != NONE && solver_bodies[later].gyroscopic)
            shape_prefetch(body_shape(solver->data.bodies, solver_bodies[later].body));
        uint32_t index = solver->plan.solver_bodies.items[slot];
        if (index == NONE)
            load_kinematic_proxy(&solver->data.rows, slot, &(BodyMotion){.rotation = quat_identity()});
        else if (solver_bodies[index].is_proxy)
            load_kinematic_proxy(&solver->data.rows, slot,
                                 &solver->data.bodies->motions.items[solver_bodies[index].body]);
        else
            load_dynamic(solver, &solver_bodies[index]);
    }
}

SolverBodyResult solver_result(const Solver *solver, const SolverBody *solver_body)
{
    assert(solver_body->slot < solver->plan.solver_bodies.count);
    const BodyRows *rows = &solver->data.rows;
    const MotionRow *velocity = &rows->velocities[solver_body->slot], *move = &rows->moves[solver_body->slot];
    Mat3 inverse_root_inertia = inverse_root_matrix(&rows->inverse_root_inertias[solver_body->slot]);
    return (SolverBodyResult){move->linear, mat3_apply(inverse_root_inertia, move->spin),
                              rows->placements[solver_body->slot].rotation, velocity->linear,
                              mat3_apply(inverse_root_inertia, velocity->spin)};
}

CoupledBody solver_read_unsolved(const Solver *solver, uint32_t body, double elapsed)
{
    const BodyMotion *motion = &solver->data.bodies->motions.items[body];
    CoupledBody read = {.center = motion->center, .rotation = motion->rotation};
    if (body_has(solver->data.bodies, body, BODY_KINEMATIC)) {
        Dquat turn = rotation_from_vector(dvec3_scale(widen(motion->angular_velocity), elapsed));
        read.center = dvec3_add_scaled(read.center, widen(motion->velocity), elapsed);
        read.rotation = quat_multiply(narrow_rotation(turn), read.rotation);
        read.velocity = motion->velocity;
        read.angular_velocity = motion->angular_velocity;
    }
    return read;
}

CoupledBody solver_read_body(const Solver *solver, uint32_t body)
{
    const SolverBody *solver_body = solver_body_of(solver, body);
    if (!solver_body)
        return solver_read_unsolved(solver, body,
                                    (double)solver->tick.duration * solver->substeps_done / solver->tick.substeps);
    SolverBodyResult now = solver_result(solver, solver_body);
    Mat3 root = inverse_root_matrix(&solver->data.rows.inverse_root_inertias[solver_body->slot]);
    return (CoupledBody){dvec3_add(solver->data.bodies->motions.items[body].center, widen(now.moved)),
                         now.rotation,
                         now.velocity,
                         now.angular_velocity,
                         body_acceleration(solver->data.bodies, body, solver->tick.gravity),
                         solver->data.rows.placements[solver_body->slot].inverse_mass,
                         mat3_multiply(root, root)};
}

void solver_push_body(Solver *solver, uint32_t body, Vec3 impulse, Vec3 angular_impulse)
{
    SolverBody *solver_body = solver_body_of(solver, body);
    if (!solver_body)
        return;
    const BodyRows *rows = &solver->data.rows;
    Vec3 linear = vec3_multiply(rows->placements[solver_body->slot].inverse_mass, impulse);
    Vec3 spin = mat3_apply(inverse_root_matrix(&rows->inverse_root_inertias[solver_body->slot]), angular_impulse);
    // Changing `unforced` too keeps the push out of the next substep's warm start.
    MotionRow *changed[] = {&rows->velocities[solver_body->slot], &rows->unforced[solver_body->slot]};
    for (size_t i = 0; i < count_of(changed); i++) {
        changed[i]->linear = vec3_add(changed[i]->linear, linear);
        changed[i]->spin = vec3_add(changed[i]->spin, spin);
    }
    solver_body->pushed = solver->island_set.islands.items[solver_body->island].supported = true;
}
