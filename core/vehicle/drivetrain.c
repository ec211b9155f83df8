#include "vehicle/drivetrain.h"

#include "vehicle/tuning.h"

static float rim_speed_of(const VehicleRig *vehicle, uint32_t wheel)
{
    return vehicle->wheels[wheel].spin * vehicle->rigs[wheel].radius;
}

// Whether the throttle is against the way that the vehicle goes, and so asks it to stop first.
static bool opposes_motion(const VehicleRig *vehicle, const float *speeds)
{
    float excess = 0;
    for (uint32_t i = 0; i < vehicle->count; i++)
        if (vehicle->rigs[i].touches)
            excess += (vehicle->throttle > 0 ? -speeds[i] : speeds[i]) - vehicle->rigs[i].tyre.creep_speed;
    return vehicle->throttle != 0 && excess > 0;
}

// The engine gives its whole torque up to the speed at which that takes its whole power.
static float power_share(const VehicleRig *vehicle)
{
    float power = 0, limit = (float)vehicle->model->def.max_power;
    for (uint32_t i = 0; limit > 0 && i < vehicle->count; i++)
        power += vehicle->rigs[i].max_drive * fabsf(rim_speed_of(vehicle, i));
    return power > limit ? limit / power : 1;
}

// A clutch between the driven wheels: it moves the force that would bring them to one speed, up to its capacity.
static void lock_differential(VehicleRig *vehicle, float substep)
{
    float wanted[CAROM_MAX_WHEELS] = {0}, mass = 0, momentum = 0, capacity = 0, greatest = 0;
    for (uint32_t i = 0; i < vehicle->count; i++) {
        const WheelRig *rig = &vehicle->rigs[i];
        if (rig->max_drive == 0)
            continue;
        wanted[i] =
            vehicle->wheels[i].force.along - rig->drive - rig->tyre.rolling_mass * rim_speed_of(vehicle, i) / substep;
        mass += rig->tyre.rolling_mass;
        momentum -= wanted[i];
        capacity += rig->max_drive * (float)vehicle->model->def.differential / 2;
    }
    for (uint32_t i = 0; i < vehicle->count; i++) {
        const WheelRig *rig = &vehicle->rigs[i];
        wanted[i] = rig->max_drive == 0 ? 0 : wanted[i] + momentum * (rig->tyre.rolling_mass / mass);
        greatest = maxf(greatest, fabsf(wanted[i]));
    }
    for (uint32_t i = 0; i < vehicle->count; i++)
        vehicle->rigs[i].drive += wanted[i] * (greatest > capacity ? capacity / greatest : 1);
}

// The force along its heading that a tyre can take without sliding, given what it is spending on the corner. It is 0
// if the rim is already past the peak slip in the sense of `sign`.
static float spare_traction(const VehicleRig *vehicle, uint32_t i, float speed, float sign)
{
    const WheelRig *rig = &vehicle->rigs[i];
    const Wheel *wheel = &vehicle->wheels[i];
    float limit = tyre_limit(&rig->tyre, wheel->load, wheel->slip);
    float peak = rig->tyre.peak_slip * maxf(fabsf(speed), rig->tyre.creep_speed);
    if (limit <= 0 || sign * (rim_speed_of(vehicle, i) - speed) > peak)
        return 0;
    float cornering = minf(fabsf(wheel->force.across) / limit, 1);
    return limit * maxf(ASSIST_MARGIN * sqrtf(1 - cornering * cornering),
                        rig->steered ? LEAST_STEERED_TRACTION : LEAST_UNSTEERED_TRACTION);
}

// Cuts the drive to what leaves the rim at the top speed, and to what the tyre can take.
static float limit_drive(const VehicleRig *vehicle, uint32_t i, float speed, float substep)
{
    const carom_vehicle_def *def = &vehicle->model->def;
    const WheelRig *rig = &vehicle->rigs[i];
    const Wheel *wheel = &vehicle->wheels[i];
    float sign = copysignf(1, vehicle->throttle), top = (float)def->top_speed * (sign > 0 ? 1 : REVERSE_SPEED_SHARE);
    float resistance = rig->brake + (float)def->rolling_resistance * wheel->load;
    float most = sign * wheel->force.along + resistance +
                 rig->tyre.rolling_mass * (top - sign * rim_speed_of(vehicle, i)) / substep;
    if (def->traction_control && rig->touches)
        most = minf(most, spare_traction(vehicle, i, speed, sign) + resistance);
    return sign * minf(sign * rig->drive, maxf(most, 0));
}

void share_torques(VehicleRig *vehicle, const float *speeds, float substep)
{
    const carom_vehicle_def *def = &vehicle->model->def;
    bool stopping = opposes_motion(vehicle, speeds);
    float throttle = stopping ? 0 : vehicle->throttle * power_share(vehicle);
    float brake = stopping ? maxf(vehicle->brake, fabsf(vehicle->throttle)) : vehicle->brake;
    for (uint32_t i = 0; i < vehicle->count; i++) {
        WheelRig *rig = &vehicle->rigs[i];
        rig->drive = throttle * rig->max_drive;
        rig->brake = brake * rig->max_brake;
        if (brake > 0 && def->anti_lock && rig->touches && fabsf(speeds[i]) > rig->tyre.creep_speed)
            rig->brake = minf(rig->brake, spare_traction(vehicle, i, speeds[i], -copysignf(1, speeds[i])));
    }
    if (def->differential > 0)
        lock_differential(vehicle, substep);
    for (uint32_t i = 0; throttle != 0 && i < vehicle->count; i++)
        if (vehicle->rigs[i].max_drive > 0)
            vehicle->rigs[i].drive = limit_drive(vehicle, i, speeds[i], substep);
}
