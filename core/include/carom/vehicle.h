// Vehicles: one dynamic body on cast wheels. It drives along its own +z, with +y up.
#ifndef CAROM_VEHICLE_H
#define CAROM_VEHICLE_H

#include "carom/types.h"

CAROM_BEGIN_DECLARATIONS

enum { CAROM_MAX_WHEELS = 16 };

typedef struct {
    carom_vector position; // m, in the body's frame: the hub at rest under the vehicle's weight
    double radius;         // m; it has no default
    double width;          // m, for drawing; 0, the default, leaves it to the viewer
    double steer;          // rad at full steering, as on the centre line; 0. A negative one turns the other way
    double grip;           // the tyre's friction; 1.2. A pair has the geometric mean with the ground's
    bool drive;            // false
} carom_wheel_def;

carom_wheel_def carom_wheel_defaults(void);

// The defaults are in carom_body_defaults().vehicle. Where the default is 0 and a rule, the rule gives the value.
typedef struct {
    const carom_wheel_def *wheels; // none for a body that is no vehicle
    size_t wheel_count;

    double max_torque;   // N·m at the driven wheels in all; 0: what accelerates it at 5 m/s²
    double max_power;    // W; 0: no limit
    double top_speed;    // m/s; 50
    double differential; // the share of max_torque that may go to the slower wheels; 0, which is open
    double brake_torque; // N·m at all wheels together; 0: what slows it at 20 m/s²
    double steer_time;   // s from straight ahead to full steering; 0.2

    double frequency;     // Hz of the body on its springs; 0: what sags by 0.3 wheel radii on Earth
    double damping_ratio; // 0.5
    double travel;        // m that a hub may move up or down; 0: half the wheel's radius
    double anti_roll;     // the stiffness of the bar between a left and a right wheel, over that of a spring; 0.5

    double peak_slip;          // the slip ratio, or tangent of the slip angle, at which a tyre grips best; 0.12
    double sliding_grip;       // the share of that grip which is left in a full slide; 0.8
    double rolling_resistance; // force over load; 0.012
    double drag, downforce;    // N at 1 m/s, growing with the square of the speed; 0

    bool traction_control, anti_lock; // true
} carom_vehicle_def;

typedef struct {
    carom_id ground;    // what it stands on, or 0
    double compression; // m by which the hub is above its `position`
    double steer;       // rad to the right
    double angle, spin; // rad and rad/s about its axle; positive when it rolls forward
    double load;        // N
    double slip;        // over the slip at which it grips best, so it skids above 1
} carom_wheel_state;

// Writes up to `capacity` states in the order of the definition, and gives `count` how many wheels the body has.
carom_status carom_body_wheels(const carom_world *world, carom_id id, carom_wheel_state *states, size_t capacity,
                               size_t *count, carom_error *error);

CAROM_END_DECLARATIONS

#endif
