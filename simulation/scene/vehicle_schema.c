#include "simulation/scene/vehicle_schema.h"

#include "carom/body.h"
#include "simulation/scene/keys.h"

#define WHEEL_LENGTH_LIMIT 1e4 // m

#define WHEEL(member) offsetof(carom_wheel_def, member)

static void start_wheel(void *record, int variant)
{
    (void)variant;
    *(carom_wheel_def *)record = carom_wheel_defaults();
}

static const Schema wheel_schema = {
    "wheel",
    sizeof(carom_wheel_def),
    KEYS({"position", &real_key, WHEEL(position), "The hub at rest under the vehicle's weight, in the body's frame.",
          VECTOR(WHEEL_LENGTH_LIMIT), .required = true},
         {"radius", &real_key, WHEEL(radius), "In metres.", RANGE(1e-4, WHEEL_LENGTH_LIMIT), .required = true},
         {"width", &real_key, WHEEL(width), "In metres, for drawing.", RANGE(1e-4, WHEEL_LENGTH_LIMIT)},
         {"steer", &real_key, WHEEL(steer), "Its greatest angle, in radians; a negative one turns the other way.",
          RANGE(-1.5, 1.5)},
         {"drive", &boolean_key, WHEEL(drive), .help = "The engine turns it."},
         {"grip", &real_key, WHEEL(grip), "The tyre's friction. A pair uses the geometric mean.", RANGE(0, 1000)}),
    .start = start_wheel,
};

#define AT(member) offsetof(carom_vehicle_def, member)

static void start_vehicle(void *record, int variant)
{
    (void)variant;
    *(carom_vehicle_def *)record = carom_body_defaults().vehicle;
}

static const SchemaKey vehicle_keys[] = {
    {"wheels", &list_key, AT(wheels), "Its wheels.", RANGE(1, CAROM_MAX_WHEELS), .required = true,
     LIST_OF(&map_key, .schema = &wheel_schema), .count_offset = AT(wheel_count)},
    {"max_torque", &real_key, AT(max_torque), "At the driven wheels in all, in N·m. By default it gives 5 m/s².",
     RANGE(1e-15, FORCE_LIMIT)},
    {"max_power", &real_key, AT(max_power), "In watts. By default there is no limit.", RANGE(1e-15, FORCE_LIMIT)},
    {"top_speed", &real_key, AT(top_speed), "In m/s.", RANGE(0, WALK_LIMIT)},
    {"differential", &real_key, AT(differential), "From 0, which is open, to 1, which is locked.", RANGE(0, 1)},
    {"brake_torque", &real_key, AT(brake_torque), "At all wheels together, in N·m. By default it gives 20 m/s².",
     RANGE(1e-15, FORCE_LIMIT)},
    {"steer_time", &real_key, AT(steer_time), "Seconds from straight ahead to full steering.", RANGE(0, 1000)},
    {"frequency", &real_key, AT(frequency), "Of the body on its springs, in Hz. By default they sag by 0.3 radii.",
     RANGE(0.01, 1000)},
    {"damping_ratio", &real_key, AT(damping_ratio), "Of the springs; 1 is critical.", RANGE(0, 100)},
    {"travel", &real_key, AT(travel), "How far a hub may move up or down, in metres. By default, half its radius.",
     RANGE(1e-6, WHEEL_LENGTH_LIMIT)},
    {"anti_roll", &real_key, AT(anti_roll), "The stiffness of the anti-roll bars, over that of a spring.",
     RANGE(0, 10)},
    {"peak_slip", &real_key, AT(peak_slip), "The slip at which a tyre grips best.", RANGE(0.001, 1)},
    {"sliding_grip", &real_key, AT(sliding_grip), "The share of its grip that a tyre keeps in a slide.", RANGE(0, 1)},
    {"rolling_resistance", &real_key, AT(rolling_resistance), "Force over load.", RANGE(0, 1)},
    {"drag", &real_key, AT(drag), "In N at 1 m/s; it grows with the square of the speed.", RANGE(0, FORCE_LIMIT)},
    {"downforce", &real_key, AT(downforce), "In N at 1 m/s; it grows with the square of the speed.",
     RANGE(0, FORCE_LIMIT)},
    {"traction_control", &boolean_key, AT(traction_control), .help = "The engine does not spin the wheels."},
    {"anti_lock", &boolean_key, AT(anti_lock), .help = "The brakes do not lock the wheels."},
    {0},
};

const Schema vehicle_schema = {"vehicle", sizeof(carom_vehicle_def), vehicle_keys, .start = start_vehicle};
