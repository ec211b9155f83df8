// The numbers that steer sleep, and the choice of an island's substep count. Changing one changes results.
#pragma once

// Seconds for which all of an island must be at rest before it sleeps.
#define TIME_TO_SLEEP 0.5f

// ωh of the soft constraints: the natural frequency times the substep. Two passes a substep can follow a spring up to
// about ωh = √2. A stiffer constraint lags behind its load, and rings. A manifold's points share the passes, so they
// get less.
#define CONTACT_OMEGA_H 0.9f
#define JOINT_OMEGA_H 1.3f

// A contact is damped for its own effective mass, so a far heavier body bounces on it. In a small island with a mass
// ratio over CUSHIONED_MASS_RATIO, contacts are "cushioned": they take this lower ωh, which turns more of each pass
// into damping, and more substeps, which bring the stiffness back.
#define CUSHIONED_OMEGA_H 0.3f
#define CUSHIONED_MASS_RATIO 30.0f

// The strain that is let stand, as a share of a body's thickness or of a joint's size. An island of more than
// SMALL_ISLAND bodies is allowed more, because all of it pays for the substeps that its worst place needs.
#define SMALL_ISLAND 64.0f
#define SMALL_ISLAND_STRAIN 0.004f
#define LARGE_ISLAND_STRAIN 0.02f
#define SMALL_ISLAND_JOINT_STRAIN (SMALL_ISLAND_STRAIN / 4)
#define MEAN_JOINT_STRAIN 0.015f
#define IMPACT_STRAIN 0.04f

// The share of the strain at which a column would buckle that is let stand.
#define BUCKLING_SAFETY 0.1f

// Bodies share an impact with no help up to the square of this mass ratio.
#define IMPACT_FREE_ROOT_RATIO 3

// The most radians that a spring or a spinning body may go through in a substep.
#define MAX_OMEGA_H 0.5f

// What is left of a joint's recorded load after a tick. It falls to a fifth in 30 ticks, so the count does not flicker.
#define STRETCH_KEPT 0.95f

// The recorded loads come a tick too late for a motor that starts with a jerk. So the speed that it is about to add
// counts as a frequency this many times as high, which lets it turn by 1/32 of a radian a substep.
#define SURGE_FREQUENCY_FACTOR 16.0f

// An island of up to this many bodies takes extra relax passes while a contact closes faster than this (m/s).
enum { MAX_IMPACTED_BODIES = 16 };
#define HARD_LANDING_SPEED 1.0f

// A stored force shows a hard landing if in one substep it would give that speed to this share of the island's bodies,
// were all as heavy as the heaviest.
#define HARD_LANDING_SHARE 0.25f

// Bounds an island's work in a tick: its bodies and constraints, times its substeps.
enum { MAX_CONSTRAINT_SUBSTEPS = 1 << 19 };
