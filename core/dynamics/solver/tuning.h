// The numbers that steer the rigid solver. Changing one changes results. The softness of a constraint is chosen with
// the island's substep count, in dynamics/islands/tuning.h.
#pragma once

// Damping ratios ζ of the soft constraints. A contact is far overdamped, so that undoing overlap makes no bounce.
#define CONTACT_DAMPING_RATIO 10.0f
#define JOINT_DAMPING_RATIO 2.0f

// Extra relax passes in each substep of an island that is taking a hard landing.
enum { SETTLING_PASSES = 6 };

// Added to the diagonal of friction's 2 by 2 matrix, as a share of its largest eigenvalue, so that a locked axis does
// not make it singular.
#define FRICTION_REGULARIZATION 1e-3f

// Before a manifold bears any load, its centre of pressure is the mean of its points, weighted by their effective
// masses times these speeds (m/s). A point counts as touching if the push speed would cover its gap in TOUCH_TIME (s).
#define TOUCHING_POINT_WEIGHT 1e-4f
#define DISTANT_POINT_WEIGHT 1e-6f
#define TOUCH_TIME 2e-4f

// Fixed-point iterations of the implicit midpoint rule. Each cuts the error by about half the angle of a substep.
enum { MIDPOINT_ITERATIONS = 4 };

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

// A joint's error C closes at no more than BASE + GAIN |C|, and never over MAX, in m/s or rad/s. GAIN is in 1/s.
#define JOINT_BASE_BIAS_SPEED 0.3f
#define JOINT_BIAS_GAIN 5
#define JOINT_MAX_BIAS_SPEED 20

// Under load, a joint is a spring up to this share of its size, less FADE times its error.
#define JOINT_ELASTIC_STRAIN 0.03f
#define JOINT_ELASTIC_FADE 0.1f

// The least that 1 + cos of the swing counts for. It bounds the twist's Jacobian near a swing of 180°.
#define MIN_TWIST_ALIGNMENT 0.01f

// A joint's row is dropped if the bodies' locks, or its earlier rows, leave it under this share of its inverse mass,
// which is then only rounding error.
#define LOCKED_LINEAR_EPSILON 1e-8f
#define LOCKED_ANGULAR_EPSILON 1e-9f
#define REDUNDANT_ROW_EPSILON 1e-9f
