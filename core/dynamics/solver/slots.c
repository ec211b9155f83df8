// Bodies into the solver's rows, and out again.
#include "dynamics/bodies/inertia.h"
#include "dynamics/solver/solver.h"
#include "math/screw.h"

static const motion_row undamped = {{1, 1, 1}, {1, 1, 1}, {0}};

static mat3 response_matrix(const response_row *row)
{
    return (mat3){{row->xx, row->xy, row->zx}, {row->xy, row->yy, row->yz}, {row->zx, row->yz, row->zz}};
}

static void load_kinematic_proxy(const body_rows *rows, uint32_t slot, const body_motion *motion)
{
    rows->velocities[slot] = (motion_row){.linear = motion->velocity, .spin = motion->angular_velocity};
    rows->gains[slot] = (motion_row){0};
    rows->decays[slot] = undamped;
    rows->responses[slot] = (response_row){.xx = 1, .yy = 1, .zz = 1};
    rows->placements[slot] = (placement_row){.rotation = motion->rotation};
    rows->principals[slot] = (principal_row){.principal_rotation = quat_identity(), .inverse_root_inertia = {1, 1, 1}};
}

static void load_drives(const body_rows *rows, uint32_t slot, const body_settings *settings, float substep)
{
    vec3 torque = vec3_add(narrow(settings->torque), settings->pull_torque);
    rows->gains[slot].spin = vec3_scale(mat3_apply(response_matrix(&rows->responses[slot]), torque), substep);
    rows->decays[slot].linear = vec3_splat(1 / (1 + substep * (float)settings->linear_damping));
    rows->decays[slot].spin = vec3_splat(1 / (1 + substep * (float)settings->angular_damping));
}

static void load_dynamic(const solver *solve, const solver_body *entry)
{
    const body_set *bodies = solve->data.bodies;
    const body_rows *rows = &solve->data.rows;
    uint32_t body = entry->body, slot = entry->slot;
    const body_motion *motion = &bodies->motions.items[body];
    float substep = solve->data.substep_classes[entry->substep_class].substep;
    mat3 root = body_root_response(bodies, body, motion->rotation);
    rows->velocities[slot] = (motion_row){.linear = motion->velocity,
                                          .spin = body_spin(bodies, body, motion->rotation, motion->angular_velocity)};
    rows->gains[slot] =
        (motion_row){.linear = vec3_scale(body_acceleration(bodies, body, solve->tick.gravity), substep)};
    rows->decays[slot] = undamped;
    rows->responses[slot] = (response_row){root.x.x, root.y.y, root.z.z, root.x.y, root.y.z, root.z.x, 1, 0};
    rows->placements[slot] = (placement_row){motion->rotation, body_inverse_mass(bodies, body), 0};
    if (entry->gyroscopic)
        rows->principals[slot] = (principal_row){body_shape(bodies, body)->principal_rotation,
                                                 bodies->traits.items[body].inverse_root_inertia, 0};
    if (body_has(bodies, body, BODY_DRIVEN))
        load_drives(rows, slot, &bodies->settings.items[body], substep);
}

void solver_load_slots(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const solver *solve = context;
    memset(solve->data.rows.moves + begin, 0, (end - begin) * sizeof(motion_row));
    for (uint32_t slot = begin; slot < end; slot++) {
        uint32_t index = solve->plan.solver_bodies.items[slot];
        const solver_body *entry = index == NONE ? NULL : &solve->found.solver_bodies.items[index];
        if (!entry)
            load_kinematic_proxy(&solve->data.rows, slot, &(body_motion){.rotation = quat_identity()});
        else if (entry->is_proxy)
            load_kinematic_proxy(&solve->data.rows, slot, &solve->data.bodies->motions.items[entry->body]);
        else
            load_dynamic(solve, entry);
    }
}

solver_body_result solver_result(const solver *solve, const solver_body *entry)
{
    const body_rows *rows = &solve->data.rows;
    const motion_row *velocity = &rows->velocities[entry->slot], *move = &rows->moves[entry->slot];
    mat3 response = response_matrix(&rows->responses[entry->slot]);
    return (solver_body_result){move->linear, mat3_apply(response, move->spin), rows->placements[entry->slot].rotation,
                                velocity->linear, mat3_apply(response, velocity->spin)};
}

static coupled_body read_unsolved(const solver *solve, uint32_t body)
{
    const body_motion *motion = &solve->data.bodies->motions.items[body];
    coupled_body read = {.center = motion->center, .rotation = motion->rotation};
    if (body_has(solve->data.bodies, body, BODY_KINEMATIC)) {
        double elapsed = (double)solve->tick.duration * solve->substeps_done / solve->tick.substeps;
        dquat turn = rotation_from_vector(dvec3_scale(widen(motion->angular_velocity), elapsed));
        read.center = dvec3_add_scaled(read.center, widen(motion->velocity), elapsed);
        read.rotation = quat_multiply(narrow_rotation(turn), read.rotation);
        read.velocity = motion->velocity;
        read.angular_velocity = motion->angular_velocity;
    }
    return read;
}

coupled_body solver_read_body(const solver *solve, uint32_t body)
{
    const solver_body *entry = solver_body_of(solve, body);
    if (!entry)
        return read_unsolved(solve, body);
    solver_body_result now = solver_result(solve, entry);
    mat3 root = response_matrix(&solve->data.rows.responses[entry->slot]);
    return (coupled_body){dvec3_add(solve->data.bodies->motions.items[body].center, widen(now.moved)),
                          now.rotation,
                          now.velocity,
                          now.angular_velocity,
                          body_acceleration(solve->data.bodies, body, solve->tick.gravity),
                          solve->data.rows.placements[entry->slot].inverse_mass,
                          mat3_multiply(root, root)};
}

void solver_push_body(solver *solve, uint32_t body, vec3 impulse, vec3 angular_impulse)
{
    solver_body *entry = solver_body_of(solve, body);
    if (!entry)
        return;
    const body_rows *rows = &solve->data.rows;
    vec3 linear = vec3_multiply(rows->placements[entry->slot].inverse_mass, impulse);
    vec3 spin = mat3_apply(response_matrix(&rows->responses[entry->slot]), angular_impulse);
    // It is no link's impulse, so it must not be repeated as one.
    motion_row *changed[] = {&rows->velocities[entry->slot], &rows->unforced[entry->slot]};
    for (size_t i = 0; i < count_of(changed); i++) {
        changed[i]->linear = vec3_add(changed[i]->linear, linear);
        changed[i]->spin = vec3_add(changed[i]->spin, spin);
    }
    entry->pushed = solve->found.islands.items[entry->island].supported = true;
}
