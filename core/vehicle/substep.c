#include "vehicle/substep.h"

#include "dynamics/bodies/definition.h"
#include "vehicle/drivetrain.h"
#include "vehicle/tuning.h"

// How far a point at `arm` from a body's centre has moved, for a small rotation.
static Vec3 displacement(Dvec3 center, Quat rotation, const CoupledBody *now, Vec3 arm)
{
    Quat turn = quat_multiply(now->rotation, quat_inverse(rotation));
    return vec3_add_scaled(narrow(dvec3_sub(now->center, center)), vec3_cross(quat_vector(turn), arm),
                           copysignf(2, turn.w));
}

// Winds the carcass by however much the last substep's real movement differed from what its solve foresaw. So a tyre
// at rest holds against loads that the solve does not know of.
static void wind_carcass(const VehicleRig *vehicle, uint32_t i, const CoupledBody *chassis, const CoupledBody *ground)
{
    const WheelRig *rig = &vehicle->rigs[i];
    Vec3 moved = displacement(vehicle->center, vehicle->rotation, chassis, rig->arm);
    if (ground)
        moved = vec3_sub(moved, displacement(rig->ground_center, rig->ground_rotation, ground, rig->ground_arm));
    Wheel *wheel = &vehicle->wheels[i];
    float along = vec3_dot(moved, rig->rows[ROW_ALONG].direction) - rig->foreseen.along,
          across = vec3_dot(moved, rig->rows[ROW_ACROSS].direction) - rig->foreseen.across;
    TyreVector carcass = {wheel->carcass.along - rig->response.holding * along,
                          wheel->carcass.across - rig->response.holding * across};
    float size = tyre_length(carcass), limit = rig->tyre.friction * wheel->load;
    float kept = size > limit ? limit / size : 1;
    wheel->carcass = (TyreVector){kept * carcass.along, kept * carcass.across};
}

// Sets the wheel, a thin disc, on the plane of its ground, and gives the directions of its rows.
static void place_wheel(Wheel *wheel, WheelRig *rig, const CoupledBody *chassis, const Mat3 *axes)
{
    Vec3 normal = quat_rotate(rig->ground_rotation, rig->ground.normal);
    Dvec3 point = dvec3_add(rig->ground_center, dquat_rotate(widen_rotation(rig->ground_rotation), rig->ground.point));
    Vec3 hub = mat3_apply(*axes, rig->hub), axle = mat3_apply(*axes, (Vec3){rig->heading.z, 0, -rig->heading.x});
    rig->cosine = vec3_dot(normal, axes->y);
    if (rig->cosine < LEAST_GROUND_COSINE)
        return;
    Vec3 forward = vec3_cross(axle, normal);
    float upright = vec3_length(forward);
    float height = vec3_dot(normal, vec3_sub(hub, narrow(dvec3_sub(point, chassis->center))));
    float compression = (rig->radius * upright - height) / rig->cosine;
    rig->touches = compression >= -rig->droop;
    if (!rig->touches)
        return;
    wheel->compression = compression;
    forward = vec3_scale(forward, 1 / upright);
    rig->arm = vec3_add_scaled(vec3_add_scaled(hub, axes->y, compression), vec3_cross(axle, forward), rig->radius);
    rig->ground_arm = vec3_add(rig->arm, narrow(dvec3_sub(chassis->center, rig->ground_center)));
    rig->rows[ROW_NORMAL].direction = normal;
    rig->rows[ROW_ALONG].direction = forward;
    rig->rows[ROW_ACROSS].direction = vec3_cross(normal, forward);
}

// The share of a wheel's force that its ground takes.
static float ground_share(const WheelRig *rig, const BodySet *bodies)
{
    return minf(body_traits_of(bodies, rig->ground.body)->mass / (LIGHTEST_GROUND * rig->mass), 1);
}

static float mobility_of(const CoupledBody *body, Vec3 direction, Vec3 lever, Vec3 turning)
{
    return vec3_dot(direction, vec3_multiply(body->inverse_mass, direction)) + vec3_dot(lever, turning);
}

// Wheels on one body each count it as that many times lighter, as they are solved apart (mass splitting, Tonge et al.
// 2012).
static void prepare_rows(WheelRig *rig, const Wheel *wheel, const CoupledBody *chassis, const CoupledBody *ground,
                         float ground_weight, float substep)
{
    const float forces[WHEEL_ROWS] = {wheel->load, wheel->force.along, wheel->force.across};
    for (int i = 0; i < WHEEL_ROWS; i++) {
        WheelRow *row = &rig->rows[i];
        row->lever = vec3_cross(rig->arm, row->direction);
        row->turning = mat3_apply(chassis->inverse_inertia, row->lever);
        row->mobility = substep * mobility_of(chassis, row->direction, row->lever, row->turning);
        row->ground_mobility = 0;
        row->ground_speed = i == ROW_NORMAL ? 0 : vec3_dot(rig->ground.belt, row->direction);
        if (!ground)
            continue;
        Vec3 lever = vec3_cross(rig->ground_arm, row->direction);
        row->ground_mobility = substep * ground_weight *
                               mobility_of(ground, row->direction, lever, mat3_apply(ground->inverse_inertia, lever));
        row->mobility += row->ground_mobility;
        row->ground_speed += vec3_dot(ground->velocity, row->direction) + vec3_dot(ground->angular_velocity, lever) +
                             row->ground_mobility * forces[i];
    }
}

// Reads where the bodies are now. With a `substep` it also prepares the rows for one.
static void locate_wheels(VehicleRig *vehicle, const Solver *solver, const BodySet *bodies, const CoupledBody *chassis,
                          float substep)
{
    Mat3 axes = mat3_from_rotation(chassis->rotation);
    for (uint32_t i = 0; i < vehicle->count; i++) {
        WheelRig *rig = &vehicle->rigs[i];
        Wheel *wheel = &vehicle->wheels[i];
        uint32_t under = rig->ground.body;
        CoupledBody moving, *ground = NULL;
        if (under != NONE && body_has(bodies, under, BODY_DYNAMIC | BODY_KINEMATIC)) {
            moving = solver_read_body(solver, under);
            ground = &moving;
        }
        if (rig->touches)
            wind_carcass(vehicle, i, chassis, ground);
        rig->touches = false;
        if (under != NONE) {
            rig->ground_center = ground ? ground->center : bodies->motions.items[under].center;
            rig->ground_rotation = ground ? ground->rotation : bodies->motions.items[under].rotation;
            place_wheel(wheel, rig, chassis, &axes);
        }
        if (!rig->touches) {
            wheel->compression = -rig->droop;
            wheel->load = wheel->slip = 0;
            wheel->force = wheel->carcass = (TyreVector){0};
        } else if (substep > 0) {
            prepare_rows(rig, wheel, chassis, ground, ground ? rig->ground_sharers * ground_share(rig, bodies) : 0,
                         substep);
        }
    }
    vehicle->center = chassis->center;
    vehicle->rotation = chassis->rotation;
}

// The velocity that the chassis will have after the substep, with the forces found so far.
typedef struct {
    Vec3 linear, angular;
    Vec3 inverse_mass;
    float substep;
} Forecast;

static void add_force(Forecast *forecast, const WheelRow *row, float force)
{
    float impulse = force * forecast->substep;
    forecast->linear =
        vec3_add_scaled(forecast->linear, vec3_multiply(forecast->inverse_mass, row->direction), impulse);
    forecast->angular = vec3_add_scaled(forecast->angular, row->turning, impulse);
}

// Of the chassis over the ground, while the row has `force`.
static float speed_along(const Forecast *forecast, const WheelRow *row, float force)
{
    return vec3_dot(forecast->linear, row->direction) + vec3_dot(forecast->angular, row->lever) - row->ground_speed +
           row->ground_mobility * force;
}

static float free_speed_along(const Forecast *forecast, const WheelRow *row, float force)
{
    return speed_along(forecast, row, force) - row->mobility * force;
}

// The spring and damper by backward Euler, or the bump stop if that needs more. The ground pushes along its normal, so
// by virtual work its force is the strut's over the cosine between them.
static float suspension_load(const VehicleRig *vehicle, uint32_t i, float free_speed, float substep)
{
    const WheelRig *rig = &vehicle->rigs[i];
    uint32_t opposite = vehicle->model->opposites[i];
    float compression = minf(vehicle->wheels[i].compression, rig->travel), mobility = rig->rows[ROW_NORMAL].mobility;
    float twist = compression - minf(vehicle->wheels[opposite].compression, vehicle->rigs[opposite].travel);
    float bar = opposite == i
                    ? 0
                    : (float)vehicle->model->def.anti_roll * minf(rig->stiffness, vehicle->rigs[opposite].stiffness);
    float spring = (rig->preload + rig->stiffness * compression + bar * twist) / rig->cosine;
    float resistance = (rig->stiffness * substep + rig->damping) / (rig->cosine * rig->cosine);
    float load = (spring - resistance * free_speed) / (1 + resistance * mobility);
    load = minf(load, spring + DAMPER_LIMIT * STANDARD_GRAVITY * rig->mass);

    float excess = (vehicle->wheels[i].compression - rig->travel) * rig->cosine / substep;
    float least_speed = excess < 0 ? excess : minf(BUMP_STOP_RECOVERY * excess, BUMP_STOP_SPEED * rig->radius);
    return maxf(maxf(load, mobility > 0 ? (least_speed - free_speed) / mobility : 0), 0);
}

static void solve_suspension(VehicleRig *vehicle, uint32_t i, Forecast *forecast)
{
    Wheel *wheel = &vehicle->wheels[i];
    const WheelRow *normal = &vehicle->rigs[i].rows[ROW_NORMAL];
    float load = suspension_load(vehicle, i, free_speed_along(forecast, normal, wheel->load), forecast->substep);
    add_force(forecast, normal, load - wheel->load);
    wheel->load = load;
}

static void solve_traction(VehicleRig *vehicle, uint32_t i, Forecast *forecast)
{
    WheelRig *rig = &vehicle->rigs[i];
    Wheel *wheel = &vehicle->wheels[i];
    const WheelRow *along = &rig->rows[ROW_ALONG], *across = &rig->rows[ROW_ACROSS];
    float load = wheel->load;
    TyreDemand demand = {load,
                         {free_speed_along(forecast, along, wheel->force.along),
                          free_speed_along(forecast, across, wheel->force.across)},
                         {along->mobility, across->mobility},
                         wheel->carcass,
                         wheel->spin * rig->radius,
                         wheel->slip,
                         rig->drive,
                         rig->brake + (float)vehicle->model->def.rolling_resistance * load};
    rig->response = solve_tyre(&rig->tyre, &demand, forecast->substep);
    add_force(forecast, along, rig->response.force.along - wheel->force.along);
    add_force(forecast, across, rig->response.force.across - wheel->force.across);
    wheel->force = rig->response.force;
}

static inline void solve_in_turn(VehicleRig *vehicle, void (*solve)(VehicleRig *, uint32_t, Forecast *), bool backwards,
                                 Forecast *forecast)
{
    for (uint32_t step = 0; step < vehicle->count; step++) {
        uint32_t i = backwards ? vehicle->count - 1 - step : step;
        if (vehicle->rigs[i].touches)
            solve(vehicle, i, forecast);
    }
}

// Drag and downforce, as an impulse. Drag is implicit, so it never turns the vehicle back.
static Vec3 air_impulse(const VehicleRig *vehicle, const CoupledBody *chassis, float substep)
{
    const carom_vehicle_def *def = &vehicle->model->def;
    if (def->drag == 0 && def->downforce == 0)
        return (Vec3){0};
    float resistance = (float)def->drag * vec3_length(chassis->velocity) * substep;
    float forward = quat_unrotate(chassis->rotation, chassis->velocity).z;
    float lift = -(float)def->downforce * forward * forward * substep;
    return vec3_add_scaled(quat_rotate(chassis->rotation, (Vec3){0, lift, 0}), chassis->velocity,
                           -resistance / (1 + resistance / vehicle->mass));
}

static Vec3 force_of(const WheelRig *rig, const Wheel *wheel)
{
    Vec3 force = vec3_scale(rig->rows[ROW_NORMAL].direction, wheel->load);
    force = vec3_add_scaled(force, rig->rows[ROW_ALONG].direction, wheel->force.along);
    return vec3_add_scaled(force, rig->rows[ROW_ACROSS].direction, wheel->force.across);
}

// Of the chassis over the ground's body, which does not move with its belt.
static float foreseen_travel(const Forecast *forecast, const WheelRig *rig, int row, float force)
{
    return forecast->substep *
           (speed_along(forecast, &rig->rows[row], force) + vec3_dot(rig->ground.belt, rig->rows[row].direction));
}

// Keeps the wheel's result, and adds its force to the vehicle's.
static void finish_wheel(VehicleRig *vehicle, uint32_t i, const Forecast *forecast)
{
    WheelRig *rig = &vehicle->rigs[i];
    Wheel *wheel = &vehicle->wheels[i];
    float substep = forecast->substep;
    if (rig->touches) {
        rig->foreseen = (TyreVector){foreseen_travel(forecast, rig, ROW_ALONG, wheel->force.along),
                                     foreseen_travel(forecast, rig, ROW_ACROSS, wheel->force.across)};
        Vec3 impulse = vec3_scale(force_of(rig, wheel), substep);
        vehicle->impulse = vec3_add(vehicle->impulse, impulse);
        vehicle->angular_impulse = vec3_add(vehicle->angular_impulse, vec3_cross(rig->arm, impulse));
    } else {
        TyreDemand free = {.rim_speed = wheel->spin * rig->radius, .drive = rig->drive, .brake = rig->brake};
        rig->response = solve_tyre(&rig->tyre, &free, substep);
    }
    wheel->carcass = rig->response.carcass;
    wheel->slip = rig->response.slip;
    wheel->spin = rig->response.rim_speed / rig->radius;
    wheel->angle += wheel->spin * substep;
}

void solve_wheels(VehicleRig *vehicle, const Solver *solver, const BodySet *bodies, float substep)
{
    CoupledBody chassis = solver_read_body(solver, vehicle->body);
    locate_wheels(vehicle, solver, bodies, &chassis, substep);
    vehicle->impulse = air_impulse(vehicle, &chassis, substep);
    vehicle->angular_impulse = (Vec3){0};
    Vec3 velocity = vec3_add(chassis.velocity, vec3_multiply(chassis.inverse_mass, vehicle->impulse));
    Forecast forecast = {vec3_add_scaled(velocity, chassis.acceleration, substep), chassis.angular_velocity,
                         chassis.inverse_mass, substep};
    float speeds[CAROM_MAX_WHEELS];
    for (uint32_t i = 0; i < vehicle->count; i++) {
        const WheelRig *rig = &vehicle->rigs[i];
        const Wheel *wheel = &vehicle->wheels[i];
        speeds[i] = rig->touches ? speed_along(&forecast, &rig->rows[ROW_ALONG], wheel->force.along) : 0;
    }
    share_torques(vehicle, speeds, substep);
    for (uint32_t i = 0; i < vehicle->count; i++) {
        const WheelRig *rig = &vehicle->rigs[i];
        const Wheel *wheel = &vehicle->wheels[i];
        if (!rig->touches)
            continue;
        add_force(&forecast, &rig->rows[ROW_NORMAL], wheel->load);
        add_force(&forecast, &rig->rows[ROW_ALONG], wheel->force.along);
        add_force(&forecast, &rig->rows[ROW_ACROSS], wheel->force.across);
    }
    // Gauss-Seidel, from the last substep's forces. It goes back and forth, so that no side is favoured.
    for (uint32_t pass = 0; pass < SUSPENSION_PASSES; pass++)
        solve_in_turn(vehicle, solve_suspension, (vehicle->substeps_done + pass) % 2, &forecast);
    solve_in_turn(vehicle, solve_traction, vehicle->substeps_done++ % 2, &forecast);
    for (uint32_t i = 0; i < vehicle->count; i++)
        finish_wheel(vehicle, i, &forecast);
}

void apply_wheel_forces(const VehicleRig *vehicle, Solver *solver, const BodySet *bodies, float substep)
{
    // In the air it is in free flight, and may not sleep as if it were supported.
    if (vec3_largest(vec3_abs(vehicle->impulse)) == 0)
        return;
    solver_push_body(solver, vehicle->body, vehicle->impulse, vehicle->angular_impulse);
    for (uint32_t i = 0; i < vehicle->count; i++) {
        const WheelRig *rig = &vehicle->rigs[i];
        if (!rig->touches || !body_has(bodies, rig->ground.body, BODY_DYNAMIC))
            continue;
        Vec3 impulse = vec3_scale(force_of(rig, &vehicle->wheels[i]), -substep * ground_share(rig, bodies));
        solver_push_body(solver, rig->ground.body, impulse, vec3_cross(rig->ground_arm, impulse));
    }
}

void settle_wheels(VehicleRig *vehicle, const Solver *solver, const BodySet *bodies)
{
    CoupledBody chassis = solver_read_body(solver, vehicle->body);
    locate_wheels(vehicle, solver, bodies, &chassis, 0);
    for (Wheel *wheel = vehicle->wheels; wheel < vehicle->wheels + vehicle->count; wheel++) {
        wheel->angle -= (float)(2 * PI) * floorf(wheel->angle / (float)(2 * PI));
        // A solve that diverged must not outlive its tick.
        if (!isfinite(wheel->angle + wheel->spin + wheel->compression + wheel->load + wheel->slip + wheel->force.along +
                      wheel->force.across + wheel->carcass.along + wheel->carcass.across))
            *wheel = (Wheel){.body = wheel->body, .steering = wheel->steering, .steer = wheel->steer};
    }
}
