// The numbers that steer sleep, and the work that an island gets. Changing one changes results.
#pragma once

// Seconds for which all of an island must be at rest before it sleeps.
#define TIME_TO_SLEEP 0.5f

// ωh of the soft constraints, which are contacts and split joints: the natural frequency times the substep. Two passes
// a substep can follow a spring up to about ωh = √2. A manifold's points share the passes, so they get less.
#define CONTACT_OMEGA_H 0.9f
#define JOINT_OMEGA_H 1.3f

// The strain that is let stand, as a share of a body's thickness or of a joint's size. An island of more than
// SMALL_ISLAND bodies is allowed more at its worst place, up to where a body might be
// pushed through another.
#define SMALL_ISLAND 64.0f
#define SMALL_ISLAND_STRAIN 0.004f
#define LARGE_ISLAND_STRAIN 0.02f
#define CRUSHING_STRAIN 0.4f
#define MEAN_JOINT_STRAIN 0.015f

// A joint costs about as much to solve as this many bodies with their contacts.
enum { BODIES_A_JOINT = 48 };

// A contact that is too soft bears less than it should, so it is made fit for this many times its force.
#define SQUEEZE_GROWTH 2.0f

// The share of the strain at which a column would buckle that is let stand.
#define BUCKLING_SAFETY 0.1f

// The most radians that anything may turn or swing through in a substep. A joint's rows are linearised once for each.
#define MAX_TURN 0.5f

// A body carries another if it is this many times as large, and turns by this many rad/s.
#define MIN_CARRIER_SIZE 3.0f
#define MIN_CARRIER_SPIN 0.5f

// An impact solve has converged when its residual, a speed, is under this many margins a second (1 mm/s for everyday
// bodies) plus these shares of the island's greatest speed, and of the spread of its velocities.
#define RESIDUAL_MARGINS 0.05f
#define RESIDUAL_SHARE 0.005f
#define RESIDUAL_SPREAD_SHARE 0.05f

// An island in which nothing moves by this many margins a second has no impacts to look for: 0.1 m/s.
#define WATCHED_SPEED_MARGINS 5.0f

// A landing is an impact from this share of the greatest difference between the velocities of its island's bodies on.
#define IMPACT_SPREAD_SHARE 0.25f

// An impact solve may take this many solves of a constraint, within those bounds on its passes.
#define IMPACT_WORK 4096.0f
#define MIN_IMPACT_ITERATIONS 16.0f
#define MAX_IMPACT_ITERATIONS 256.0f

// An island moves as a whole if its velocities differ by under this share of its speed. Its impact solve may then take
// this many solves of a constraint, and this many passes for each body.
#define COHERENT_SPREAD_SHARE 0.1f
#define LANDING_WORK 262144.0f
#define LANDING_ITERATIONS_A_BODY 4.0f

// Bounds an island's work in a tick: its constraints, times its substeps.
enum { MAX_ISLAND_WORK = 1 << 19 };

// A mechanism is solved directly while factorising it takes no more multiplications than this for each row, plus the
// second number.
enum { MAX_FACTOR_WORK_A_ROW = 1000, FREE_FACTOR_WORK = 200000 };
