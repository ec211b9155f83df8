// The tuning of water.
#pragma once

// Pressure drag on a face is ¼ ρ u |u| an area, for its speed u along its normal, in front and behind. That gives a
// cube the drag coefficient 1 and a sphere 0.5; the measured ones are 1.05 and 0.47 (Hoerner, "Fluid-Dynamic Drag",
// 1965).
static const double PRESSURE_DRAG = 0.25;

// Skin friction is ½ ρ u |u| times this coefficient, which is that of a rough plate.
static const double SKIN_FRICTION = 0.5 * 0.005;

// Drag that goes with u² never brings anything to rest. So each of the two above also has a linear part, ρ u √(g r)
// times these, for the body's radius r.
static const double SLOW_PRESSURE_DRAG = 0.02;
static const double SLOW_SKIN_FRICTION = 0.003;

// The damping ratio of a floating body's bobbing, which in real water is lost to the waves that it makes.
static const double WAVE_DAMPING_RATIO = 0.15;

// A round shape is a solid of revolution with this many sides, and this many rings from its equator to a pole.
enum { ROUND_SIDES = 16, ROUND_RINGS = 4 };

// Under curved water a body is halved up to this many times, and each cell gets a plane of its own. Two halves whose
// planes differ by less than this share of the cell's size need no more.
enum { MAX_CELL_SPLITS = 5 };
static const double FLAT_WATER_TOLERANCE = 1e-3;

// The most planes that cut a body at once, and the most of them that a hull may bring before it counts as curved.
enum { MAX_WALLS = 16, MAX_HULL_WALLS = 6 };

// A body feels this many convex or concave parts of water. Where more than the second number overlap, some count twice.
enum { MAX_WATERS = 32, MAX_OVERLAPS = 4 };
