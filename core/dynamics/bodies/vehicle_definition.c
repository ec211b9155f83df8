#include "dynamics/bodies/vehicle_definition.h"

#include "base/error.h"
#include "dynamics/bodies/definition.h"

#define MAX_STEER 1.5 // rad

carom_wheel_def carom_wheel_defaults(void)
{
    return (carom_wheel_def){.grip = 1.2};
}

carom_vehicle_def vehicle_defaults(void)
{
    return (carom_vehicle_def){.top_speed = 50,
                               .steer_time = 0.2,
                               .damping_ratio = 0.5,
                               .anti_roll = 0.5,
                               .peak_slip = 0.12,
                               .sliding_grip = 0.8,
                               .rolling_resistance = 0.012,
                               .traction_control = true,
                               .anti_lock = true};
}

static bool check_wheel(const carom_wheel_def *wheel, carom_error *error)
{
    return check_vector(wheel->position, LARGEST_SIZE, "position", error) &&
           check_range(wheel->radius, SMALLEST_SIZE, LARGEST_SIZE, "radius", error) &&
           check_range(wheel->width, 0, LARGEST_SIZE, "width", error) &&
           check_range(wheel->steer, -MAX_STEER, MAX_STEER, "steer", error) &&
           check_range(wheel->grip, 0, 1000, "grip", error);
}

static bool check_parts(const carom_vehicle_def *def, carom_error *error)
{
    if (!check_items(def->wheels, def->wheel_count, "wheels", error))
        return false;
    if (def->wheel_count > CAROM_MAX_WHEELS)
        return fail(error, CAROM_ERROR_LIMIT, "wheels", "has %zu items, over the limit of %d", def->wheel_count,
                    CAROM_MAX_WHEELS);
    for (size_t i = 0; i < def->wheel_count; i++)
        if (!check_wheel(&def->wheels[i], error))
            return error_within(error, "wheels[%zu]", i);
    return check_range(def->max_torque, 0, MAX_FORCE, "max_torque", error) &&
           check_range(def->max_power, 0, MAX_FORCE, "max_power", error) &&
           check_range(def->top_speed, 0, MAX_SPEED, "top_speed", error) &&
           check_range(def->differential, 0, 1, "differential", error) &&
           check_range(def->brake_torque, 0, MAX_FORCE, "brake_torque", error) &&
           check_range(def->steer_time, 0, 1000, "steer_time", error) &&
           (def->frequency == 0 || check_range(def->frequency, 0.01, 1000, "frequency", error)) &&
           check_range(def->damping_ratio, 0, 100, "damping_ratio", error) &&
           check_range(def->travel, 0, LARGEST_SIZE, "travel", error) &&
           check_range(def->anti_roll, 0, 10, "anti_roll", error) &&
           check_range(def->peak_slip, 0.001, 1, "peak_slip", error) &&
           check_range(def->sliding_grip, 0, 1, "sliding_grip", error) &&
           check_range(def->rolling_resistance, 0, 1, "rolling_resistance", error) &&
           check_range(def->drag, 0, MAX_FORCE, "drag", error) &&
           check_range(def->downforce, 0, MAX_FORCE, "downforce", error);
}

bool check_vehicle(const carom_body_def *def, carom_error *error)
{
    if (def->vehicle.wheel_count && !check_parts(&def->vehicle, error))
        return error_within(error, "vehicle");
    if (def->vehicle.wheel_count && def->motion == CAROM_MOTION_WALKER)
        return fail(error, CAROM_ERROR_INVALID, "vehicle", "is not for a walker");
    return check_range(def->throttle, -1, 1, "throttle", error) && check_range(def->steer, -1, 1, "steer", error) &&
           check_range(def->brake, 0, 1, "brake", error);
}

// The wheel that is its mirror image in the plane x = `middle`, to within half its radius.
static uint8_t opposite_of(const carom_vehicle_def *def, size_t wheel, double middle)
{
    Dvec3 image = def->wheels[wheel].position;
    image.x = 2 * middle - image.x;
    for (size_t other = 0; other < def->wheel_count; other++)
        if (dvec3_distance(def->wheels[other].position, image) < def->wheels[wheel].radius / 2)
            return (uint8_t)other;
    return (uint8_t)wheel;
}

VehicleModel *copy_vehicle(const carom_vehicle_def *def)
{
    if (def->wheel_count == 0)
        return NULL;
    VehicleModel *model = memory_allocate(1, sizeof *model + def->wheel_count * sizeof *model->wheels);
    model->references = 1;
    model->def = *def;
    model->def.wheels = memcpy(model->wheels, def->wheels, def->wheel_count * sizeof *model->wheels);
    double middle = 0;
    for (size_t i = 0; i < def->wheel_count; i++)
        middle += def->wheels[i].position.x / (double)def->wheel_count;
    for (size_t i = 0; i < def->wheel_count; i++)
        model->opposites[i] = opposite_of(def, i, middle);
    // A bar must pull as hard on one wheel as it pushes on the other.
    for (size_t i = 0; i < def->wheel_count; i++)
        if (model->opposites[model->opposites[i]] != i)
            model->opposites[i] = (uint8_t)i;
    return model;
}
