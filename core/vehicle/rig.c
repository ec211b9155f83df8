#include "vehicle/rig.h"

#include "vehicle/tuning.h"

// Keeps the balance of moments solvable for wheels in a line, as a share of their spread.
#define SPREAD_REGULARIZATION 1e-5f

// Shares the mass among the wheels as equal springs would: the least-squares loads whose sum is the weight, and whose
// moment about the centre of mass is zero.
static void share_mass(VehicleRig *vehicle)
{
    float even = 1 / (float)vehicle->count, xx = 0, xz = 0, zz = 0, total = 0;
    Vec3 middle = {0};
    for (uint32_t i = 0; i < vehicle->count; i++)
        middle = vec3_add_scaled(middle, vehicle->rigs[i].hub, even);
    for (uint32_t i = 0; i < vehicle->count; i++) {
        Vec3 offset = vec3_sub(vehicle->rigs[i].hub, middle);
        xx += offset.x * offset.x;
        xz += offset.x * offset.z;
        zz += offset.z * offset.z;
    }
    float padding = SPREAD_REGULARIZATION * (xx + zz + vehicle->rigs[0].radius * vehicle->rigs[0].radius);
    xx += padding;
    zz += padding;
    float determinant = xx * zz - xz * xz;
    Vec3 slope = {(xz * middle.z - zz * middle.x) / determinant, 0, (xz * middle.x - xx * middle.z) / determinant};
    for (uint32_t i = 0; i < vehicle->count; i++) {
        WheelRig *rig = &vehicle->rigs[i];
        rig->mass = maxf(even + vec3_dot(slope, vec3_sub(rig->hub, middle)), LEAST_LOAD_SHARE * even);
        total += rig->mass;
    }
    for (uint32_t i = 0; i < vehicle->count; i++)
        vehicle->rigs[i].mass *= vehicle->mass / total;
}

static void rig_suspension(WheelRig *rig, const carom_vehicle_def *def, float gravity)
{
    float frequency =
        def->frequency > 0 ? (float)(2 * PI * def->frequency) : sqrtf(STANDARD_GRAVITY / (DEFAULT_SAG * rig->radius));
    rig->preload = rig->mass * gravity;
    rig->stiffness = rig->mass * frequency * frequency;
    rig->damping = 2 * rig->mass * frequency * (float)def->damping_ratio;
    rig->travel = def->travel > 0 ? (float)def->travel : DEFAULT_TRAVEL * rig->radius;
    rig->droop = minf(rig->travel, rig->preload / rig->stiffness);
}

static void rig_tyre(WheelRig *rig, const carom_vehicle_def *def)
{
    float frequency = sqrtf(STANDARD_GRAVITY / (CARCASS_DEFLECTION * rig->radius));
    rig->tyre = (Tyre){.stiffness = rig->mass * frequency * frequency,
                       .damping_time = 2 * CARCASS_DAMPING_RATIO / frequency,
                       .peak_slip = (float)def->peak_slip * (rig->steered ? STEERED_SLIP_FACTOR : 1),
                       .sliding_grip = (float)def->sliding_grip,
                       .creep_speed = CREEP_SPEED * rig->radius,
                       .rolling_mass = WHEEL_INERTIA_SHARE * rig->mass};
}

// The engine's torque is shared evenly among the driven wheels, and the brakes' by load.
static void rig_torques(VehicleRig *vehicle)
{
    const carom_vehicle_def *def = &vehicle->model->def;
    float driven = 0;
    for (uint32_t i = 0; i < vehicle->count; i++)
        driven += def->wheels[i].drive;
    for (uint32_t i = 0; i < vehicle->count; i++) {
        WheelRig *rig = &vehicle->rigs[i];
        float drive = def->max_torque > 0 ? (float)def->max_torque / rig->radius : DEFAULT_ACCELERATION * vehicle->mass;
        rig->max_drive = def->wheels[i].drive ? drive / driven : 0;
        rig->max_brake = def->brake_torque > 0 ? (float)def->brake_torque / rig->radius * (rig->mass / vehicle->mass)
                                               : DEFAULT_DECELERATION * rig->mass;
    }
}

// The point of the centre line that moves straight ahead in a slow turn: amid the unsteered wheels, or else amid all.
static Vec3 turning_pivot(const VehicleRig *vehicle)
{
    Vec3 all = {0}, unsteered = {0};
    float count = 0;
    for (const WheelRig *rig = vehicle->rigs; rig < vehicle->rigs + vehicle->count; rig++) {
        all = vec3_add_scaled(all, rig->hub, 1 / (float)vehicle->count);
        unsteered = vec3_add_scaled(unsteered, rig->hub, !rig->steered);
        count += !rig->steered;
    }
    return (Vec3){all.x, 0, count > 0 ? unsteered.z / count : all.z};
}

// Ackermann's geometry: a wheel at (x, z) from the pivot turns about the same centre as one at (0, z) that is steered
// by δ, if its own tangent is z tan δ / (z + x tan δ).
static void steer_wheels(VehicleRig *vehicle, float wanted, float duration)
{
    const carom_vehicle_def *def = &vehicle->model->def;
    float step = def->steer_time > duration / 2 ? duration / (float)def->steer_time : 2;
    Vec3 pivot = turning_pivot(vehicle);
    for (uint32_t i = 0; i < vehicle->count; i++) {
        Wheel *wheel = &vehicle->wheels[i];
        WheelRig *rig = &vehicle->rigs[i];
        wheel->steering = clampf(wanted, wheel->steering - step, wheel->steering + step);
        double angle = wheel->steering * def->wheels[i].steer;
        rig->heading = (Vec3){0, 0, 1};
        wheel->steer = 0;
        if (angle == 0)
            continue;
        Vec3 offset = vec3_sub(rig->hub, pivot);
        float right = (float)sine(angle), ahead = (float)cosine(angle);
        if (fabsf(offset.z) > rig->radius)
            ahead = maxf(ahead + right * offset.x / offset.z, 0);
        rig->heading = vec3_unit_or((Vec3){-right, 0, ahead}, rig->heading);
        wheel->steer = (float)arc_tangent(right, ahead);
    }
}

void rig_vehicle(VehicleRig *vehicle, const BodySet *bodies, Vec3 gravity, float duration)
{
    const carom_vehicle_def *def = &vehicle->model->def;
    const BodySettings *settings = &bodies->settings.items[vehicle->body];
    const BodyTraits *traits = body_traits_of(bodies, vehicle->body);
    assert(traits->flags & BODY_DYNAMIC && vehicle->count == def->wheel_count);
    vehicle->mass = traits->mass;
    vehicle->throttle = (float)settings->throttle;
    vehicle->brake = (float)settings->brake;
    for (uint32_t i = 0; i < vehicle->count; i++) {
        WheelRig *rig = &vehicle->rigs[i];
        rig->hub = narrow(dvec3_sub(def->wheels[i].position, body_shape(bodies, vehicle->body)->mass.center));
        rig->radius = (float)def->wheels[i].radius;
        rig->steered = def->wheels[i].steer != 0;
        rig->touches = false;
    }
    share_mass(vehicle);
    float weight = vec3_length(gravity) * fabsf(traits->gravity_scale);
    for (WheelRig *rig = vehicle->rigs; rig < vehicle->rigs + vehicle->count; rig++) {
        rig_suspension(rig, def, weight);
        rig_tyre(rig, def);
    }
    rig_torques(vehicle);
    steer_wheels(vehicle, (float)settings->steer, duration);
}
