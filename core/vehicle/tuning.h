// The numbers that shape how a vehicle drives. Changing one changes results.
#pragma once

// Defaults and limits are stated in Earth's gravity (m/s²), so that a vehicle is the same machine on the Moon.
#define STANDARD_GRAVITY 9.81f

// What the engine and the brakes give when no torque is stated, in m/s².
#define DEFAULT_ACCELERATION 5.0f
#define DEFAULT_DECELERATION 20.0f

// The suspension's sag under the vehicle's weight, and its travel each way, when not stated, in wheel radii.
#define DEFAULT_SAG 0.3f
#define DEFAULT_TRAVEL 0.5f

// A wheel is sprung for at least this share of an even load, even if the centre of mass leaves it none.
#define LEAST_LOAD_SHARE 0.1f

// A damper blows off at this many times the wheel's resting load, so that a kerb at speed is no wall.
#define DAMPER_LIMIT 4.0f

// A hub that is past its bump stop comes back by this share of the excess a substep, and by at most this many wheel
// radii a second.
#define BUMP_STOP_RECOVERY 0.2f
#define BUMP_STOP_SPEED 2.0f

// Ground whose normal has less than this along the suspension's axis is beside the wheel, not under it.
#define LEAST_GROUND_COSINE 0.2f

// A wheel's I / r², over the mass that it carries. A road wheel has 1 kg·m² at 0.3 m, under 350 kg.
#define WHEEL_INERTIA_SHARE 0.03f

// The carcass is a spring that gives by this many wheel radii under a side force of the wheel's load, with this
// damping ratio.
#define CARCASS_DEFLECTION 0.02f
#define CARCASS_DAMPING_RATIO 0.5f

// A steered tyre's peak slip, over the others'. Softer tyres in front make a vehicle understeer, and so be stable.
#define STEERED_SLIP_FACTOR 1.4f

// Slip is measured against a speed of at least this many wheel radii a second, as it has no meaning at rest. Below
// that speed the anti-lock brakes let a wheel stop, and the throttle may reverse.
#define CREEP_SPEED 5.0f

// Grip has fallen to `sliding_grip` at this many times the peak slip.
#define FULL_SLIDE 4.0f

// Traction control and anti-lock brakes use this share of the grip that cornering leaves, and always at least these
// shares of the whole. The unsteered wheels keep more for cornering, since losing them is a spin.
#define ASSIST_MARGIN 0.97f
#define LEAST_STEERED_TRACTION 0.7f
#define LEAST_UNSTEERED_TRACTION 0.3f

// The top speed in reverse, over `top_speed`.
#define REVERSE_SPEED_SHARE 0.3f

// A body under a wheel that has less than this share of the wheel's load takes only its part of the force. Contacts
// are as stiff as their own bodies are heavy, so the whole force would press a pebble through the road.
#define LIGHTEST_GROUND 0.02f

// Passes over a vehicle's springs in a substep. Its tyres, which are soft, get one.
enum { SUSPENSION_PASSES = 2 };
