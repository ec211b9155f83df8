// The numbers that steer the rigid solver. Changing one changes results. The softness of a constraint is chosen with
// the island's substep count, in dynamics/islands/tuning.h.
#pragma once

// Damping ratios ζ of the soft constraints. A contact is far overdamped, so that undoing overlap makes no bounce.
#define CONTACT_DAMPING_RATIO 10.0f
#define JOINT_DAMPING_RATIO 2.0f

// Added to the diagonal of friction's 2 by 2 matrix, as a share of its largest eigenvalue, so that a locked axis does
// not make it singular.
#define FRICTION_REGULARIZATION 1e-3f

// The same for a knot's matrix, as a share of its trace.
#define KNOT_REGULARIZATION 1e-4f

// Before a manifold bears any load, its centre of pressure is the mean of its points, weighted by their effective
// masses times these speeds (m/s). A point counts as touching if the push speed would cover its gap in TOUCH_TIME (s).
#define TOUCHING_POINT_WEIGHT 1e-4f
#define DISTANT_POINT_WEIGHT 1e-6f
#define TOUCH_TIME 2e-4f

// Fixed-point iterations of the implicit midpoint rule. Each cuts the error by about half the angle of a substep.
enum { MIDPOINT_ITERATIONS = 4 };

// Ground that turns a body by more radians than this in a tick has a corner, and not a curve.
#define MAX_SMOOTH_TURN 0.2f

// In δ². It is over 1 because a body skips from facet to facet, and gravity hides part of the turn as it lands.
#define MAX_CURVE_REFUND 2.0f

// A body is at rest while its surface moves by less than this many of its margins a second: 1.5 cm/s for everyday
// bodies. With no support to rub against, as in a slow swing or a drift, it must be far stiller.
#define SLEEP_SPEED_SUPPORTED 0.75f
#define SLEEP_SPEED_FREE 0.01f

// A body whose speed grows by this factor in a tick is starting to roll or topple, so its sleep timer pauses. Only
// small islands are judged so, as the jitter of a pile looks the same.
#define SPEEDING_UP_FACTOR 1.001f
enum { MAX_SPEEDING_UP_BODIES = 8 };

// A body counts as constrained if its change of velocity is off that of free flight by 1%, or by 1 µm/s. Both squared.
#define FREE_FLIGHT_TOLERANCE_SQUARED 1e-4f
#define LEAST_VELOCITY_CHANGE_SQUARED 1e-12f

// The least that 1 + cos of the swing counts for. It bounds the twist's Jacobian near a swing of 180°.
#define MIN_TWIST_ALIGNMENT 0.01f

// Two gears count as on one line if the squares of the angle between their axes, and of their distance over the joint's
// size, add up to less than this.
#define MIN_GEAR_SKEW 1e-3f

// A joint's row is dropped if the bodies' locks leave it under this share of its inverse mass, which is then only
// rounding error.
#define LOCKED_LINEAR_EPSILON 1e-8f
#define LOCKED_ANGULAR_EPSILON 1e-9f

// A joint that is open closes no faster than this, in m/s or rad/s, or it would fling what it pulls against.
#define JOINT_CLOSING_SPEED 4.0f

// A mechanism is solved again while its joints may miss their aim by over this share of their size, or this many
// radians.
#define JOINT_TOLERANCE 5e-4f

// The same for the velocities that a warm start leaves for the contacts to see.
#define MAX_WARM_START_ERROR 0.3f

// Rounds of one solve of a mechanism. Bounded rows may become active, and poses be predicted anew, only in the first
// few. In the last, only locked rows are solved, so that the joints close whatever the others do.
enum { EXPLORING_ROUNDS = 4, MAX_AIMING_ROUNDS = 7, MAX_ROUNDS = 9 };

// The compliance of a joint's rows, as a share of their inverse mass. In a tree it only keeps pivots off zero. Rows
// that close a loop may be redundant (see matrix.c), and so may the limits on a loop, of which one must let go.
#define TREE_COMPLIANCE 1e-11f
#define LOOP_COMPLIANCE 2e-5f
#define LOOP_LIMIT_COMPLIANCE 2e-6f

// The multiple of (hω)² / m that is added where a loop may be singular: see matrix.c.
#define SINGULAR_BLUR 2.0f
#define MAX_BLURRED_TURN 0.15f // the most that hω counts for; more would let fast joints gape

// A motor gives way by this share of its row's inverse mass, so that a limit which opposes it wins.
#define MOTOR_COMPLIANCE 1e-5f

// ω²h² up to which a spring is explicit. A body stays stable with 4 / this such springs.
#define MAX_EXPLICIT_SPRING 0.3f

// ω²h² at which tension may make a body wag. Stability ends at 4.
#define MAX_WAGGING 1.0f

// Within a substep, the floor of inertia follows only a tension that rises by more than this factor.
#define TENSION_LEEWAY 1.5f

// The share of a tension that is remembered from one substep to the next.
#define TENSION_RETENTION 0.8f

// The share of its spin that the inertia which is added to a body keeps in each substep. Under 1, what that inertia
// stores drains away, and so cannot come back as energy from nowhere.
#define ADDED_INERTIA_RETENTION 0.8f

// A landing is an impact from this share of the push speed on: 0.2 m/s for everyday bodies.
#define IMPACT_SPEED_SHARE 0.13f

// An impact solve on a mechanism costs far more. There it waits until a point has sunk as deep as the push speed would
// undo in this many seconds, which is 2 cm, unless the point lands at this many push speeds: 15 m/s.
#define SINKING_TIME 0.013f
#define COSTLY_IMPACT_SPEED_SHARE 10.0f

// A point may land within a substep if it would fall short by less than this share of its travel.
#define ARRIVAL_DOUBT 0.1f

// Impact solves at the start of one substep. Each passes an impact on by one elastic contact.
enum { MAX_IMPACT_ROUNDS = 32 };
