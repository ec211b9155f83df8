// The numbers that steer the integrators of soft bodies.
#pragma once

// All kinds

// Seconds in which a link takes up most of its slack. Faster would add noticeable energy.
static const double SLACK_TIME = 0.4;

// Less than this fraction of a link's length is dropped, so that the decay ends.
static const double MIN_SLACK = 1e-5;

// 1/s. All but a body's rigid motion decays at this rate, so that it comes to rest in a few seconds.
static const double INTERNAL_DAMPING = 1;

// Cloth

// A thread's compliance, relative to a point's inverse mass. It keeps a taut thread's system solvable in floats.
static const double THREAD_REGULARISATION = 0.015;

// Times a substep that shear and bending act, when they are too soft to need every step.
enum { SOFT_PASSES = 2 };

// The most of a diagonal's speed that one pass takes from each end. Four diagonals meet at a point, so more would
// overshoot.
static const double MAX_SHEAR_DAMPING = 0.15;

// The numerical strain of any link above which cloth asks for more steps.
static const double ALLOWED_THREAD_STRAIN = 0.014;

// T·h² / (m·L) for tension T, step h, point mass m and link length L, above which cloth asks for more steps.
static const double ALLOWED_THREAD_PULL = 0.25;

// The same ratio is clamped here, where a thread's zigzag mode would become unstable.
static const double MAX_THREAD_PULL = 0.5;

// A link of fixed length that is this many times as long is being forced, as by a kinematic pin.
static const double OVERSTRETCH = 1.5;

// Seconds for which that must last, so that an impact does not count.
static const double OVERSTRETCH_TIME = 0.1;

// The fraction of its bending stiffness that cloth may lose to the step before it asks for more steps.
static const double ALLOWED_BEND_SOFTENING = 0.2;

// The fraction of its squared rest length at which a diagonal locks, as the threads of a weave jam together.
static const double LOCKED_DIAGONAL = 0.3;

// Keeps the compliance of a very soft thread, and its products, within a float.
static const double MAX_THREAD_COMPLIANCE = 1e20;

// Rope and hair

// T·h² / (m·L), as for cloth, above which a strand asks for more steps.
static const double ALLOWED_STRAND_PULL = 0.2;

// All of a strand's tensions are scaled down to keep that ratio under this, or it would zigzag.
static const double MAX_STRAND_PULL = 0.6;

// m/s². A bar would double its length under this acceleration of its whole strand. With rigid bars, a taut rope would
// have no solution.
static const double BAR_STRENGTH = 3e7;

// m/s². A pinched bar gives way at this acceleration of one point, plus Euler's buckling load, so that it cannot lever
// bodies apart.
static const double CRUSHING_ACCELERATION = 2000;

// Of finding which bars give way. Each solves the strand again.
enum { MAX_ACTIVE_SET_ROUNDS = 8 };

// Below this fraction of its rest length, a bar has no direction.
static const double MIN_BAR_LENGTH = 1e-9;

// Relative to a point's inverse mass. It keeps the pivots of a very stiff strand positive.
static const double MIN_BEND_COMPLIANCE = 1e-12;

// Springs

// In a step. Two or three do, unless springs buckle.
enum { MAX_NEWTON_ITERATIONS = 8 };

// Of conjugate gradients, in one of those. A stiff chain needs about one for each point.
enum { MAX_CG_ITERATIONS = 200 };

// Of the residual, relative to the forces. Newton's next iteration corrects what is left.
static const double CG_TOLERANCE = 1e-5;

// Newton's method ends when the root mean square move is under this many spacings.
static const double NEWTON_TOLERANCE = 1e-6;

// Spacings by which contacts and pins may move a point after the solve, before the body asks for more steps.
static const double ALLOWED_SPRING_ERROR = 2e-3;

// Added to a block's diagonal, relative to its trace, so that it can be inverted beside springs of any stiffness.
static const double PRECONDITIONER_FLOOR = 1e-7;

// Solids

// In a substep. A solid that would need more deforms too little to see.
enum { MAX_LATTICE_STEPS = 128 };

// ω·h of a lattice's fastest vibration. Symplectic Euler is stable below 2·(√(1 + ζ²) − ζ), which is 1.56 for the ζ
// below.
static const double STABLE_OMEGA_H = 1.4;

// ζ of that vibration. Slower ones have less in proportion, so noise dies and wobble lasts.
static const double LATTICE_DAMPING_RATIO = 0.25;

// 1/s, the same for every mode, to match INTERNAL_DAMPING.
static const double MODAL_DAMPING = 1;

// Wind

// kg/m³, at sea level and 20 °C.
static const double AIR_DENSITY = 1.2;

// The drag coefficient of a flat plate that faces the wind.
static const double PLATE_DRAG = 1.2;

// The same along the plate, so that a flag streams.
static const double SKIN_DRAG = 0.1;

// The same for a cylinder or a cube.
static const double BLUNT_DRAG = 1;

// The greatest speed of a gust across the wind, as a fraction of the wind's.
static const double GUSTINESS = 0.12;

// rad/s, two for each direction across the wind. They are in no simple ratio, so gusts do not repeat soon.
static const double GUST_FREQUENCIES[] = {3.1, 7.3, 2.3, 8.9};
